import type { AnyBlock } from "@slack/types";
import type { FetchFunction, WebClient } from "@slack/web-api";
import { batched } from "../store/batch.ts";
import { isUserId } from "../wire/text.ts";
import type { Installation } from "./installation.ts";

export interface Message {
  text: string;
  blocks: AnyBlock[];
}

export interface Place {
  channel: string;
  thread?: string;
}

const TAG_EVENT = "askwire_message";
/** Slack's clock and the database's may differ. */
const CLOCK_SLACK_MS = 120_000;

/** Nothing in the notification text is parsed as markup, a name or a link. */
const INERT = { parse: "none", link_names: false } as const;

interface Stored {
  bot_id?: string;
  metadata?: { event_payload?: { tag?: string } };
  blocks?: { block_id?: string }[];
}

const tagOf = (message: Stored, { botId }: Installation) =>
  message.bot_id === botId
    ? (message.metadata?.event_payload?.tag ?? message.blocks?.[0]?.block_id)
    : undefined;

/** The bot's own messages. Slack has no idempotency key, so each carries a tag by which it can be found again. */
export class Messages {
  readonly #web: WebClient;
  readonly #installation: () => Promise<Installation>;
  readonly #searches = new Map<
    string,
    (since: number) => Promise<Map<string | undefined, string | undefined>>
  >();
  /** Only admins name the people who get DMs, so there are few. */
  readonly #directMessages = new Map<string, string | undefined>();

  constructor(web: WebClient, installation: () => Promise<Installation>) {
    this.#web = web;
    this.#installation = installation;
  }

  /** History can be searched only by a real channel id, so a DM is opened before anything is posted to it. */
  async channelOf(target: string) {
    if (!isUserId(target)) return target;
    const channel =
      this.#directMessages.get(target) ?? (await this.#web.conversations.open({ users: target })).channel?.id;
    this.#directMessages.set(target, channel);
    return channel ?? target;
  }

  async post({ channel, thread }: Place, { text, blocks }: Message, tag: string, broadcast = false) {
    const inThread =
      thread && broadcast ? { thread_ts: thread, reply_broadcast: true as const } : { thread_ts: thread };
    const { ts } = await this.#web.chat.postMessage({
      channel,
      text,
      // Twice, because Slack can drop metadata with no more than a warning.
      blocks: blocks.map((block, index) => (index === 0 ? { ...block, block_id: tag } : block)),
      metadata: { event_type: TAG_EVENT, event_payload: { tag } },
      ...inThread,
      ...INERT,
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
    });
    if (!ts) throw new Error("Slack took a message and gave no ts for it");
    return ts;
  }

  async update(channel: string, ts: string, { text, blocks }: Message) {
    await this.#web.chat.update({ channel, ts, text, blocks, ...INERT });
  }

  async whisper({ channel, thread }: Place, user: string, { text, blocks }: Message) {
    await this.#web.chat.postEphemeral({ channel, user, thread_ts: thread, text, blocks, ...INERT });
  }

  /** The ts of each of our messages there since about that time, by tag. */
  findTagged(place: Place, since: number) {
    if (place.thread) return this.#readTags(place, since);
    // A crash leaves many cards in doubt at once, and one reading of their channel does for them all.
    const search = this.#searches.getOrInsertComputed(place.channel, () =>
      batched(async (times: number[]) => {
        const found = await this.#readTags(place, Math.min(...times));
        return times.map(() => found);
      }, 1000),
    );
    return search(since);
  }

  /** The tag of the message that a thread hangs from, if it is ours. */
  async tagOfRoot(channel: string, ts: string) {
    const { messages } = await this.#web.conversations.replies({
      channel,
      ts,
      limit: 1,
      include_all_metadata: true,
    });
    return messages?.[0] && tagOf(messages[0], await this.#installation());
  }

  async #readTags(place: Place, since: number) {
    const ours = await this.#installation();
    const found = new Map<string | undefined, string | undefined>();
    for await (const message of this.read(place, ((since - CLOCK_SLACK_MS) / 1000).toFixed(6))) {
      found.set(tagOf(message, ours), message.ts);
    }
    return found;
  }

  /** A channel's messages, or a thread's. */
  async *read({ channel, thread }: Place, oldest?: string) {
    const { conversations } = this.#web;
    let cursor: string | undefined;
    do {
      const query = { channel, oldest, cursor, inclusive: true, limit: 999, include_all_metadata: true };
      const page = await (thread
        ? conversations.replies({ ...query, ts: thread })
        : conversations.history(query));
      yield* page.messages ?? [];
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
  }
}

/** A private answer by a payload's response_url. Says whether Slack took it. */
export async function respond(fetch: FetchFunction, responseUrl: string, message: Message) {
  const body = JSON.stringify({ ...message, response_type: "ephemeral", replace_original: false });
  return (await fetch(responseUrl, { method: "POST", headers: { "content-type": "application/json" }, body }))
    .ok;
}
