import type { AnyBlock } from "@slack/types";
import type { FetchFunction, WebClient } from "@slack/web-api";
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

/** The bot's own messages. Slack has no idempotency key, so each carries a tag by which it can be found again. */
export class Messages {
  readonly #web: WebClient;
  readonly #installation: () => Promise<Installation>;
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
  async findTagged({ channel, thread }: Place, since: number) {
    const { botId } = await this.#installation();
    const oldest = ((since - CLOCK_SLACK_MS) / 1000).toFixed(6);
    const found = new Map<string, string>();
    for await (const message of this.read({ channel, thread }, oldest)) {
      if (message.bot_id !== botId || !message.ts) continue;
      const payload: { tag?: string } | undefined = message.metadata?.event_payload;
      found.set(payload?.tag ?? message.blocks?.[0]?.block_id ?? "", message.ts);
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
