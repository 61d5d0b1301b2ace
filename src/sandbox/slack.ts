import { randomUUID } from "node:crypto";
import type { FastifyInstance } from "fastify";
import { AppConnection } from "./app/connection.ts";
import type { Ack, PayloadKind } from "./app/connection.ts";
import { Events } from "./app/events.ts";
import { ImpossibleAction } from "./block-kit/controls.ts";
import { textOf } from "./block-kit/visible-text.ts";
import { Person } from "./driver/person.ts";
import { until } from "./driver/until.ts";
import { Faults } from "./faults.ts";
import { loopbackServer } from "./loopback-server.ts";
import { webApiRoutes } from "./web-api/routes.ts";
import { WebApi } from "./web-api/web-api.ts";
import type { ApiCall } from "./web-api/web-api.ts";
import type { Message, MessageRef } from "./workspace/messages.ts";
import { Workspace } from "./workspace/workspace.ts";

export { labelsOf } from "./block-kit/controls.ts";
export { pingsOf } from "./block-kit/mentions.ts";
export { textOf };

const DEFAULT_SCOPES = [
  ...["channels", "groups", "im"].flatMap((family) => [`${family}:history`, `${family}:read`]),
  "chat:write",
  "commands",
  "files:write",
  "im:write",
  "reactions:write",
  "usergroups:read",
  "users:read",
];

export interface SlackOptions {
  port?: number;
  /** The bot token's scopes. Unless given, all that the stand-in's methods need. */
  scopes?: string[];
  /** Answers 429 past Slack's documented rates. Off unless given. */
  rateLimits?: boolean;
  /** Sends the app events for its own posts and edits. On unless given. */
  echoes?: boolean;
  /** Keeps every call for `calls()`. On unless given. */
  callLog?: boolean;
}

/** A Slack workspace on loopback, with one app installed. docs/sandbox.md shows how to drive it. */
export class StandInSlack {
  readonly botToken = `xoxb-sandbox-${randomUUID()}`;
  readonly appToken = `xapp-sandbox-${randomUUID()}`;
  readonly signingSecret = randomUUID();
  readonly workspace = new Workspace().setMaxListeners(0);
  /** Adds and changes users, groups and channels. */
  readonly directory = this.workspace.directory;
  /** Every message, view and argument that was refused or dropped for its content. */
  readonly refusals = this.workspace.refusals;
  readonly #connection = new AppConnection(this.signingSecret, () => this.workspace.emit("change"));
  readonly #events = new Events(this.workspace, this.#connection);
  readonly faults = new Faults(this.#connection, this.#events);
  readonly #people = new Map<string, Person>();
  readonly #server: FastifyInstance;
  readonly #api: WebApi;

  constructor(server: FastifyInstance, options: SlackOptions) {
    const { scopes = DEFAULT_SCOPES, rateLimits = false, echoes = true, callLog = true } = options;
    const { workspace, faults, botToken, appToken } = this;
    const context = { workspace, faults, scopes, connection: this.#connection };
    this.#api = new WebApi(context, { botToken, appToken, rateLimits, callLog });
    this.#server = server;
    workspace.echoes = echoes;
    workspace.on("event", (event) => void this.#events.send(event));
    server.register(async (scope) => webApiRoutes(scope, this.#api));
    server.server.on("upgrade", (incoming, stream, head) => this.#connection.upgrade(incoming, stream, head));
  }

  get url(): string {
    return this.workspace.url;
  }

  get apiUrl(): string {
    return `${this.url}/api/`;
  }

  get openSockets(): number {
    return this.#connection.openSockets;
  }

  /** Switches from Socket Mode to signed HTTP requests to this address. */
  sendEventsTo(url: string): void {
    this.#connection.requestUrl = url;
  }

  as(userId: string): Person {
    const user = this.directory.users.get(userId);
    if (!user) throw new ImpossibleAction(`There is no user ${userId}.`);
    const known = this.#people.get(userId);
    const person = known?.user === user ? known : new Person(user, this.#api, this.#events);
    this.#people.set(userId, person);
    return person;
  }

  /** What a channel shows, oldest first. A user's id names their DM with the bot. */
  messages(channel = "C1"): Message[] {
    const { id = channel } = this.directory.conversation(channel) ?? {};
    return this.workspace.messages.list(id, this.workspace.messages.timeline(id));
  }

  /** A message or notice as it stands now, unless it was deleted. */
  current(message: MessageRef): Message | undefined {
    return this.workspace.messages.get(message);
  }

  /** The replies to a message, oldest first. */
  thread({ channel, ts }: MessageRef): Message[] {
    return this.workspace.messages.list(channel, this.workspace.messages.timeline(channel, ts));
  }

  /** Resolves with the first truthy value that `look` gives. It looks again after each change. */
  until<Found>(look: () => Found | undefined | null | false | "" | 0, timeoutMs?: number): Promise<Found> {
    return until(this.workspace, look, { timeoutMs });
  }

  /** Waits for the newest message of a channel that shows this text. */
  messageWith(text: string, channel = "C1"): Promise<Message> {
    const look = () => this.messages(channel).findLast((message) => textOf(message).includes(text));
    return until(this.workspace, look, { sought: `a message in ${channel} with "${text}"` });
  }

  /** The app's calls so far, or those of one method. */
  calls(method?: string): ApiCall[] {
    return this.#api.calls.filter((call) => !method || call.method === method);
  }

  /** Sends any payload as it is, signed or in an envelope. */
  send(kind: PayloadKind, payload: object): Promise<Ack> {
    return this.#connection.send(kind, payload);
  }

  /** Retries unacknowledged events now, rather than after Slack's one and five minutes. */
  retryEvents(): Promise<Ack[]> {
    return this.#events.retryNow();
  }

  async listen(port = 0): Promise<void> {
    this.workspace.url = await this.#server.listen({ host: "127.0.0.1", port });
  }

  async close(): Promise<void> {
    this.#events.close();
    this.faults.clear();
    await this.#connection.close();
    await this.#server.close();
  }
}

export async function startSlack(options: SlackOptions = {}): Promise<StandInSlack> {
  const slack = new StandInSlack(loopbackServer(), options);
  await slack.listen(options.port);
  return slack;
}
