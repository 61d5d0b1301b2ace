import type { Block } from "../block-kit/blocks.ts";

export interface MessageRef {
  channel: string;
  ts: string;
}

/** A snapshot in Slack's own shape. An edit replaces it, so one that a test holds stays as it was. */
export interface Message extends MessageRef {
  type: "message";
  user: string;
  text: string;
  blocks?: Block[];
  subtype?: "thread_broadcast" | "file_share" | "tombstone";
  thread_ts?: string;
  parent_user_id?: string;
  reply_count?: number;
  latest_reply?: string;
  team?: string;
  user_team?: string;
  bot_id?: string;
  app_id?: string;
  edited?: { user: string; ts: string };
  metadata?: { event_type: string; event_payload?: unknown };
  reactions?: { name: string; users: string[]; count: number }[];
  files?: { id: string; name: string }[];
  /** Set on a private notice, which only this user sees. */
  visibleTo?: string;
}

/** Messages by channel and `ts`, with each channel's and each thread's order kept beside them. */
export class Messages {
  readonly #byKey = new Map<string, Message>();
  readonly #timelines = new Map<string, string[]>();
  readonly #changed: () => void;
  #lastMicros = 0;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  nextTs(): string {
    this.#lastMicros = Math.max(this.#lastMicros + 1, Date.now() * 1000);
    const digits = String(this.#lastMicros);
    return `${digits.slice(0, -6)}.${digits.slice(-6)}`;
  }

  get(ref: MessageRef): Message | undefined {
    return this.#byKey.get(keyOf(ref));
  }

  add(message: Message): Message {
    for (const timeline of this.#timelinesOf(message)) {
      timeline.splice(firstFrom(timeline, Number(message.ts)), 0, message.ts);
    }
    this.#recount(message);
    return this.replace(message);
  }

  replace(message: Message): Message {
    this.#byKey.set(keyOf(message), message);
    this.#changed();
    return message;
  }

  /** A message with replies leaves a tombstone, which is returned. */
  remove(message: Message): Message | undefined {
    const { channel, ts, thread_ts, reply_count } = message;
    if (reply_count) {
      const tombstone = { user: "USLACKBOT", text: "This message was deleted.", thread_ts, reply_count };
      return this.replace({ type: "message", subtype: "tombstone", channel, ts, ...tombstone });
    }
    for (const timeline of this.#timelinesOf(message)) timeline.splice(firstFrom(timeline, Number(ts)), 1);
    this.#byKey.delete(keyOf(message));
    this.#recount(message);
    this.#changed();
    return undefined;
  }

  /** The `ts` of a channel's messages or of a thread's replies, oldest first. */
  timeline(channel: string, threadTs?: string): readonly string[] {
    return this.#timelines.get(timelineKey(channel, threadTs)) ?? [];
  }

  list(channel: string, timeline: readonly string[]): Message[] {
    return timeline.flatMap((ts) => this.get({ channel, ts }) ?? []);
  }

  notices(user: string): Message[] {
    return (this.#timelines.get(user) ?? []).flatMap((ts) => this.get({ channel: "", ts }) ?? []);
  }

  #timelinesOf(message: Message): string[][] {
    const { channel, visibleTo, subtype, thread_ts } = message;
    const keys = [visibleTo ?? timelineKey(channel, isReply(message) ? thread_ts : undefined)];
    if (subtype === "thread_broadcast") keys.push(timelineKey(channel));
    return keys.map((key) => {
      if (!this.#timelines.has(key)) this.#timelines.set(key, []);
      return this.#timelines.get(key) ?? [];
    });
  }

  #recount(reply: Message): void {
    const root = reply.thread_ts && this.get({ channel: reply.channel, ts: reply.thread_ts });
    if (!root || reply.visibleTo) return;
    const replies = this.timeline(root.channel, root.ts);
    this.replace({ ...root, thread_ts: root.ts, reply_count: replies.length, latest_reply: replies.at(-1) });
  }
}

function isReply(message: Message): boolean {
  return message.thread_ts !== undefined && message.thread_ts !== message.ts;
}

/** The index of the first entry at or after a time. */
export function firstFrom(timeline: readonly string[], time: number): number {
  let [low, high] = [0, timeline.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (Number(timeline[middle]) < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Private notices are kept apart from channels, so that no Web API method can reach one. */
function keyOf(ref: MessageRef & Pick<Message, "visibleTo">): string {
  return `${ref.visibleTo ? "" : ref.channel}/${ref.ts}`;
}

function timelineKey(channel: string, threadTs = ""): string {
  return `${channel}/${threadTs}`;
}
