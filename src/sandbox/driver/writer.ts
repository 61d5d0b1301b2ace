import type { Ack } from "../app/connection.ts";
import type { EventFault, Events } from "../app/events.ts";
import type { Block } from "../block-kit/blocks.ts";
import { ImpossibleAction } from "../block-kit/controls.ts";
import { parseMrkdwn } from "../block-kit/mrkdwn.ts";
import { codePoints, LIMITS } from "../limits.ts";
import type { WebApi } from "../web-api/web-api.ts";
import { BOT, TEAM, teamOf } from "../workspace/directory.ts";
import type { Channel, User } from "../workspace/directory.ts";
import { withIds } from "../workspace/generated-ids.ts";
import type { Message, MessageRef } from "../workspace/messages.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { slashCommand } from "./payloads.ts";
import { respond } from "../web-api/respond.ts";

export interface WriteOptions extends EventFault {
  /** Also sends a reply to the channel. */
  broadcast?: boolean;
  /** The name of an attached file. */
  file?: string;
  /** The id of an app that writes it under the person's name. */
  throughApp?: string;
  /** Dates the message, to place it before or after something else. */
  ts?: string;
}

export interface Written {
  message: Message;
  /** Absent where the event is held back, or the bot is not in the conversation. */
  ack?: Ack;
}

/** What a person does from the message box. Text is in Slack's own markup: `<@U2>`, `&lt;`, `*bold*`. */
export class Writer {
  readonly user: User;
  protected readonly api: WebApi;
  protected readonly events: Events;
  protected readonly workspace: Workspace;

  constructor(user: User, api: WebApi, events: Events) {
    this.user = user;
    this.api = api;
    this.events = events;
    this.workspace = api.context.workspace;
  }

  say(channel: string, text: string, options: WriteOptions = {}): Promise<Written> {
    return this.#write(channel, undefined, text, options);
  }

  async reply(root: MessageRef, text: string, options: WriteOptions = {}): Promise<Written> {
    return this.#write(root.channel, this.#existing(root).ts, text, options);
  }

  async edit(ref: MessageRef, text: string): Promise<Written> {
    const previous = this.#existing(ref);
    if (previous.user !== this.user.id) throw new ImpossibleAction("Only its author can edit a message.");
    const message = this.workspace.edit(previous, { text, blocks: typed(text) });
    return { message, ack: await this.#announce(ref.channel, message, previous) };
  }

  /** Anyone may delete any message here, as a workspace's admin may. */
  async delete(ref: MessageRef): Promise<Ack | undefined> {
    const previous = this.#existing(ref);
    const tombstone = this.workspace.messages.remove(previous);
    return previous.visibleTo ? undefined : this.#announce(ref.channel, tombstone, previous);
  }

  /** Runs a whole line, such as `/askwire help`. Text in the acknowledgement becomes a private notice. */
  async command(line: string, channel = "C1"): Promise<Ack> {
    if (this.user.kind === "outsider")
      throw new ImpossibleAction("An outsider cannot run this app's commands.");
    const payload = slashCommand(this.workspace, this.user, this.joined(channel), line);
    const ack = await this.api.context.connection.send("slash_commands", payload);
    const body = typeof ack.body === "string" ? { text: ack.body } : (ack.body ?? {});
    if (ack.acked && Object.keys(body).length > 0) {
      const response_id = this.workspace.issueResponseUrl(this.user.id, payload.channel_id).split("/").at(-1);
      this.api.attempt("slash_command", () => respond.run({ ...body, response_id }, this.api.context));
    }
    return ack;
  }

  inviteBot(channelId: string): Promise<Ack | undefined> {
    const channel = this.joined(channelId);
    channel.members.add(BOT.userId);
    return this.events.send({
      type: "member_joined_channel",
      user: BOT.userId,
      channel: channel.id,
      channel_type: "C",
      team: TEAM.id,
      inviter: this.user.id,
      event_ts: this.workspace.messages.nextTs(),
    });
  }

  protected joined(id: string): Channel {
    const channel = this.workspace.directory.conversation(id);
    if (channel?.members.has(this.user.id)) return channel;
    throw new ImpossibleAction(`${this.user.id} is not in a conversation ${id}.`);
  }

  async #write(
    id: string,
    thread_ts: string | undefined,
    text: string,
    options: WriteOptions,
  ): Promise<Written> {
    const { broadcast, file, throughApp, ts, ...fault } = options;
    const channel = this.joined(id);
    if (channel.archived) throw new ImpossibleAction(`${id} is archived.`);
    if (!text.trim() && !file) throw new ImpossibleAction("A message needs text or a file.");
    if (ts && this.workspace.messages.get({ channel: channel.id, ts })) {
      throw new ImpossibleAction(`There is a message at ${ts} already.`);
    }
    const message = this.workspace.post({
      channel: channel.id,
      user: this.user.id,
      user_team: teamOf(this.user),
      app_id: throughApp,
      text,
      blocks: typed(text),
      subtype: broadcast ? "thread_broadcast" : file ? "file_share" : undefined,
      files: file ? [{ id: "FATTACHED", name: file }] : undefined,
      thread_ts,
      ts,
    });
    return { message, ack: await this.events.send(this.workspace.messageEvent(channel, message), fault) };
  }

  #announce(channel: string, message: Message | undefined, previous: Message): Promise<Ack | undefined> {
    return this.events.send(this.workspace.messageEvent(this.joined(channel), message, previous));
  }

  #existing(ref: MessageRef): Message {
    this.joined(ref.channel);
    const message = this.workspace.messages.get(ref);
    if (message) return message;
    throw new ImpossibleAction(`There is no message ${ref.ts} in ${ref.channel}.`);
  }
}

function typed(text: string): Block[] | undefined {
  if (!text) return undefined;
  if (codePoints(text) > LIMITS.typedText) {
    throw new ImpossibleAction(`A message holds at most ${LIMITS.typedText} characters.`);
  }
  return withIds([
    { type: "rich_text", elements: [{ type: "rich_text_section", elements: parseMrkdwn(text) }] },
  ]);
}
