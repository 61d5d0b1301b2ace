import { App } from "@slack/bolt";
import type { FastifyInstance } from "fastify";
import { inTime } from "../inbox/directory.ts";
import { Pump } from "../inbox/pump.ts";
import { PRIORITY } from "../store/records.ts";
import type { Bot } from "./bot.ts";
import { CatchUp } from "./catch-up.ts";
import { type SlackClient, slackLogger, type SlackSettings } from "./client.ts";
import { failureOf } from "./failures.ts";
import { slackRoute } from "./http-mode.ts";
import { listen } from "./listeners.ts";
import { Messages } from "./messages.ts";
import { CommitFirstReceiver, type Payload } from "./receiver.ts";
import { socketAddress } from "./socket-address.ts";
import { countSockets } from "./socket-count.ts";
import { PersistentSocket } from "./socket-mode.ts";

/** Start-up waits this long for Slack, then carries on without it. */
const FIRST_CONTACT_MS = 5000;

/** Everything that comes in from Slack, by Socket Mode or by HTTP. */
export class SlackConnection {
  readonly catchUp: CatchUp;
  readonly #settings: SlackSettings;
  readonly #bot: Bot;
  readonly #receiver: CommitFirstReceiver;
  readonly #socket?: PersistentSocket;
  readonly #work: Pump;
  readonly #courtesies: Pump;
  #apiAnswers = false;

  constructor(settings: SlackSettings, client: SlackClient, parts: Omit<Bot, "inBackground">) {
    const { log } = parts;
    const inBackground = (work: Promise<unknown>) =>
      this.#courtesies.track(
        work.catch((error: unknown) => log.warn({ err: error }, "could not finish a courtesy in Slack")),
      );
    this.#courtesies = new Pump(async () => {}, log);
    this.#settings = settings;
    this.#bot = { ...parts, inBackground };
    this.#work = new Pump(() => this.#checkApi(), log);
    this.catchUp = new CatchUp({
      ...this.#bot,
      messages: new Messages(client.webAt(PRIORITY.status), parts.installation),
    });
    this.#receiver = new CommitFirstReceiver(log, () => this.catchUp.soon(5000));

    const logger = slackLogger(log);
    const app = new App({
      receiver: this.#receiver,
      // We install into one workspace and call it through our own client, so there is nothing to look up.
      authorize: async () => ({}),
      clientOptions: { ...client.options },
      convoStore: false,
      ignoreSelf: false,
      logger,
    });
    app.error(async (error) => Promise.reject(error.original ?? error));
    listen(app, this.#bot);

    if (!settings.appToken) return;
    const options = { appToken: settings.appToken, logger, clientOptions: { ...client.options } };
    this.#socket = new PersistentSocket(options);
    this.#socket.on("connected", () => this.catchUp.soon());
    this.#socket.on(
      "slack_event",
      ({ body, ack }: { body?: Payload; ack: (response: unknown) => Promise<void> }) => {
        if (body) void this.#receive(body, ack);
      },
    );
  }

  get isUsable() {
    return this.#apiAnswers && (this.#socket?.isConnected ?? true);
  }

  /** In Socket Mode nothing comes by HTTP, so there is no route. */
  addRoute(server: FastifyInstance) {
    const { signingSecret } = this.#settings;
    if (this.#socket || !signingSecret) return;
    server.register(async (scope) =>
      slackRoute(scope, signingSecret, (body, ack) => this.#receive(body, ack)),
    );
  }

  /** Throws only if Slack refuses a token. If it is merely down, posts are taken and their cards wait. */
  async start() {
    const [botError] = await Promise.all([
      inTime(
        this.#bot.installation().then(
          () => void (this.#apiAnswers = true),
          (error: unknown) => error,
        ),
        FIRST_CONTACT_MS,
      ),
      this.#socket && inTime(this.#socket.start(), FIRST_CONTACT_MS),
    ]);
    refuseBadToken(
      botError,
      "SLACK_BOT_TOKEN",
      "Copy the xoxb-… token from the app's OAuth & Permissions page.",
    );
    refuseBadToken(
      await this.#whyNoSocket(),
      "SLACK_APP_TOKEN",
      "Make an xapp-… token with connections:write on the app's Basic Information page.",
    );
    if (!this.isUsable) this.#bot.log.warn("Slack cannot be reached; cards will appear once it can");
    if (!this.#socket) this.catchUp.soon();
  }

  /** Slack sends a click to any open socket and never again, so one that slips into the count's is handled here. */
  async countSockets() {
    const { appToken } = this.#settings;
    return appToken
      ? countSockets(this.#bot.web, appToken, (body, ack) => this.#receive(body, ack))
      : { open: 0 };
  }

  /** Finds out whether Slack still answers to our token. */
  check() {
    this.#work.wake();
  }

  async stop() {
    // What was received is acknowledged on the socket that it came by, so that closes second.
    await this.#work.drain();
    await this.#socket?.stop();
    await Promise.all([this.#work.drain(), this.catchUp.stop()]);
    // Last, since new ones begin for as long as the socket is open.
    await this.#courtesies.drain();
  }

  /** The stock client takes a revoked token, or one without its scope, for an outage and tries on for ever. */
  async #whyNoSocket() {
    const { appToken } = this.#settings;
    if (!appToken || !this.#apiAnswers || this.#socket?.isConnected) return undefined;
    return inTime(
      socketAddress(this.#bot.web, appToken).catch((error: unknown) => error),
      FIRST_CONTACT_MS,
    );
  }

  #receive(body: Payload, ack: (response?: unknown) => unknown) {
    const received = this.#receiver.receive(body, ack);
    this.#work.track(received);
    return received;
  }

  async #checkApi() {
    const answered = this.#apiAnswers;
    this.#apiAnswers = await this.#bot.web.auth.test().then(
      () => true,
      (error: unknown) => answered && failureOf(error)?.kind === "throttled",
    );
    if (this.#apiAnswers && !answered) this.catchUp.soon();
  }
}

function refuseBadToken(error: unknown, setting: string, fix: string) {
  const failure = failureOf(error);
  if (failure?.kind === "credentials") throw new Error(`Slack refused ${setting} (${failure.code}). ${fix}`);
}
