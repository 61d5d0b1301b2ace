import { z } from "zod";
import { standingOf } from "../../client/api.ts";
import { isRefused } from "../../client/errors.ts";
import { MAX } from "../../wire/bounds.ts";
import type { Item, PostedItem } from "../../wire/item.ts";
import { closing, commenting, itemKey, post } from "../../wire/post.ts";
import { Refusal } from "../../wire/refusals.ts";
import { id } from "../../wire/text.ts";
import { reportOn } from "./read-back.ts";
import { type Call, defineTool, session } from "./tool.ts";

/** Most clients give up on a tool at 60 seconds. */
const HOLD_SECONDS = 45;
/** Reading an item at a revision that it does not have leaves its mail for the session that awaits it. */
const NO_REVISION = 2 ** 31 - 1;

const NOT_THIS_SESSION = new Refusal(
  "not_found",
  "This session has no such item. read_inbox lists its items.",
);

const isForeign = async (itemId: string, { api, session: own, isNamed, signal }: Call) =>
  isNamed && (await api.item(itemId, { revision: NO_REVISION }, { signal })).session !== own;

const reportOnItem = (item: Item, lead?: string) => reportOn(standingOf(item, item.revision), lead);

export function reportPosted(item: PostedItem) {
  const masked = item.masked
    ? `, with ${item.masked} credential(s) masked: tell the user to replace them`
    : "";
  return reportOn(standingOf(item, item.postedRevision), `Posted${masked}. `);
}

export const postToInbox = defineTool({
  name: "post_to_inbox",
  description: `Ask people for something in Slack. Returns at once; wait_for_answer gets the answer.
Post one item per need. To change or repeat an ask, post again under the same key: never twice under two.
The reader has not seen your conversation: give what they need in blocks.
Pick the response: approval (yes or no to one action); choice (2-${MAX.options} options); text (an open question); form (1-${MAX.fields} values); task (a manual step); none (a notice).
needsReply: false suits tasks and notices that you will not wait for.
Never ask for a secret, or post one: post a task that says where to put it.
Limits: key ${MAX.key} of a-z 0-9 . _ -; title and labels ${MAX.title} characters; ${MAX.blocks} blocks of ${MAX.blockText}. People are Slack ids, or "owner" in responders.`,
  input: post,
  run: async (item, call) =>
    reportPosted(await call.api.post({ ...item, session: call.session }, { signal: call.signal })),
});

export const waitForAnswer = defineTool({
  name: "wait_for_answer",
  description: `Wait up to ${HOLD_SECONDS} seconds for the answer to the revision that you posted. People can take hours: while it is still open, call again.`,
  readOnly: true,
  input: z.strictObject({
    id,
    revision: z.int().min(1),
    seconds: z.number().min(0).optional().describe("To wait less."),
    session,
  }),
  async run({ id: itemId, revision, seconds = HOLD_SECONDS }, call) {
    if (await isForeign(itemId, call)) return NOT_THIS_SESSION;
    const unseen = new AbortController();
    const options = {
      seconds: Math.min(seconds, HOLD_SECONDS),
      signal: AbortSignal.any([call.signal, unseen.signal]),
      onOpen(item: Item) {
        if (item.card.state === "failed") unseen.abort(item);
      },
    };
    try {
      return reportOn(await call.api.waitForOutcome(itemId, revision, options));
    } catch (error) {
      if (!unseen.signal.aborted) throw error;
      return reportOn(standingOf(unseen.signal.reason as Item, revision));
    }
  },
});

export const closeInboxItem = defineTool({
  name: "close_inbox_item",
  description:
    "Take back an item that you no longer need, by its id or its key, so that nobody spends time on it. The card shows your reason.",
  input: z
    .strictObject({ id: id.optional(), key: itemKey.optional(), ...closing.shape, session })
    .refine(
      (given) => (given.id === undefined) !== (given.key === undefined),
      "give exactly one of id and key",
    ),
  async run({ id: given, key, reason, revision }, call) {
    const { api, signal } = call;
    const itemId = given ?? (await api.items({ session: call.session, key }, { signal })).items[0]?.id;
    if (!itemId || (await isForeign(itemId, call))) return NOT_THIS_SESSION;
    try {
      return reportOnItem(await api.close(itemId, { reason, revision }, { signal }));
    } catch (error) {
      if (!isRefused(error, "already_settled")) throw error;
      const item = await api.item(itemId, {}, { signal });
      return { ...reportOnItem(item, "Too late to close. "), code: error.code, isError: true };
    }
  },
});

export const commentOnItem = defineTool({
  name: "comment_on_item",
  description:
    "Write in an item's Slack thread: to reply to a comment, or to say how things turned out. It does not change the question.",
  input: z.strictObject({ id, ...commenting.shape, session }),
  async run({ id: itemId, text }, call) {
    if (await isForeign(itemId, call)) return NOT_THIS_SESSION;
    return reportOnItem(await call.api.comment(itemId, text, { signal: call.signal }), "Commented. ");
  },
});
