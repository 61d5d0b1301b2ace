import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { LRUCache } from "lru-cache";
import type { Fault } from "../validate.ts";
import { BOT, Directory, TEAM } from "./directory.ts";
import type { Channel } from "./directory.ts";
import { Messages } from "./messages.ts";
import type { Message } from "./messages.ts";
import { Views } from "./views.ts";

const REMEMBERED_INTERACTIONS = 20_000;
const CHANNEL_TYPES = { public: "channel", private: "group", dm: "im" } as const;

export interface SlackEvent {
  type: string;
  channel?: string;
  [field: string]: unknown;
}

/** Content that the stand-in refused or dropped, as Slack would have. */
export interface Refusal {
  method: string;
  faults: Fault[];
}

export interface Upload {
  id: string;
  name: string;
  length: number;
  bytes?: Buffer;
  mimetype?: string;
  completed?: boolean;
}

export interface ResponseUrl {
  user: string;
  channel: string;
  /** The message that was clicked. A slash command has none. */
  source?: Message;
  issuedAt: number;
  uses: number;
}

/** Everything that the stand-in knows. It emits `change` for watchers and `event` for the app. */
export class Workspace extends EventEmitter<{ change: []; event: [SlackEvent] }> {
  readonly directory = new Directory();
  readonly messages = new Messages(() => this.emit("change"));
  readonly views = new Views(() => this.emit("change"));
  readonly uploads = new Map<string, Upload>();
  readonly refusals: Refusal[] = [];
  readonly triggers = new LRUCache<string, { user: string; issuedAt: number; used: boolean }>({
    max: REMEMBERED_INTERACTIONS,
  });
  readonly responseUrls = new LRUCache<string, ResponseUrl>({ max: REMEMBERED_INTERACTIONS });
  /** Known once the server listens. */
  url = "";
  /** Whether the app hears of its own posts, edits and deletions. */
  echoes = true;

  issueTrigger(user: string): string {
    const id = randomUUID();
    this.triggers.set(id, { user, issuedAt: Date.now(), used: false });
    return id;
  }

  issueResponseUrl(user: string, channel: string, source?: Message): string {
    const id = randomUUID();
    this.responseUrls.set(id, { user, channel, source, issuedAt: Date.now(), uses: 0 });
    return `${this.url}/respond/${id}`;
  }

  /** Stores a message. One for a thread whose root is gone lands in the channel, as it does in Slack. */
  post(draft: Omit<Message, "type" | "ts"> & { ts?: string }): Message {
    const { channel, thread_ts, subtype, ts = this.messages.nextTs(), ...rest } = draft;
    const parent = thread_ts ? this.messages.get({ channel, ts: thread_ts }) : undefined;
    const message: Message = { type: "message", team: TEAM.id, ...rest, channel, ts };
    if (parent)
      Object.assign(message, { thread_ts: parent.thread_ts ?? parent.ts, parent_user_id: parent.user });
    if (subtype && (parent || subtype !== "thread_broadcast")) message.subtype = subtype;
    return this.messages.add(message);
  }

  edit(previous: Message, changes: Partial<Message>): Message {
    const edited = { user: previous.bot_id ?? previous.user, ts: this.messages.nextTs() };
    return this.messages.replace({ ...previous, ...changes, edited });
  }

  /** The event for a new message, an edit (both given) or a deletion (only `previous`). */
  messageEvent(channel: Channel, message?: Message, previous?: Message): SlackEvent {
    const base = { type: "message", channel: channel.id, channel_type: CHANNEL_TYPES[channel.kind] };
    if (!previous) {
      const broadcast = message?.subtype === "thread_broadcast" && message.thread_ts;
      const root = broadcast ? this.messages.get({ channel: channel.id, ts: broadcast }) : undefined;
      return { ...message, ...base, root: root && onWire(root), event_ts: message?.ts };
    }
    const ts = this.messages.nextTs();
    const change = message
      ? { subtype: "message_changed", message: onWire(message) }
      : { subtype: "message_deleted", deleted_ts: previous.ts };
    return { ...base, ...change, previous_message: onWire(previous), hidden: true, ts, event_ts: ts };
  }

  echo(channel: Channel, message?: Message, previous?: Message): void {
    if (this.echoes && channel.members.has(BOT.userId)) {
      this.emit("event", this.messageEvent(channel, message, previous));
    }
  }
}

/** A message as Slack nests it in payloads and in history: without its channel. */
export function onWire({ channel: _channel, ...message }: Message) {
  return message;
}
