import { attachedFiles, markdownFromSlack, opensWithMention } from "./markup.ts";

/** A message as an event or a thread's history gives it. */
export interface Posted {
  ts?: string;
  thread_ts?: string;
  subtype?: string;
  user?: string;
  bot_id?: string;
  app_id?: string;
  parent_user_id?: string;
  text?: string;
  blocks?: unknown[];
  files?: unknown[];
  attachments?: unknown[];
}

export interface ThreadReply {
  ts: string;
  thread: string;
  user: string;
  /** In Markdown. */
  text: string;
  /** A line that names its files, if it has any. */
  attached: string;
  addressesSomeoneElse: boolean;
}

const BY_A_PERSON = [undefined, "thread_broadcast", "file_share"];

const storable = (text: string) => text.replaceAll("\0", "\uFFFD").toWellFormed();

/** Undefined for anything but a person's reply in a thread: an app's message, an edit, a deletion, an empty one. */
export function readPosted(posted: Posted, botUserId?: string): ThreadReply | undefined {
  const { ts, thread_ts: thread, user } = posted;
  if (!ts || !thread || thread === ts || !user || user === botUserId) return undefined;
  // An agent with a Slack connector writes under its user's name, and then only `app_id` gives it away.
  if (posted.bot_id || posted.app_id || !BY_A_PERSON.includes(posted.subtype)) return undefined;

  const mentioned = opensWithMention(posted.text ?? "");
  const addressesBot = mentioned !== undefined && mentioned === botUserId;
  const markdown = storable(markdownFromSlack(posted));
  const text = addressesBot ? markdown.replace(`@${mentioned}`, "").replace(/^[\s,:]+/, "") : markdown;
  const attached = storable(attachedFiles(posted));
  if (!text.trim() && !attached) return undefined;
  return { ts, thread, user, text, attached, addressesSomeoneElse: mentioned !== undefined && !addressesBot };
}

export const withFiles = ({ attached }: ThreadReply, words?: string) =>
  [words, attached].filter(Boolean).join("\n\n") || undefined;
