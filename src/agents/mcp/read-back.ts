import type { Standing } from "../../client/api.ts";
import type { Item } from "../../wire/item.ts";
import { describeAnswer, describeItem } from "../../wire/wording.ts";
import type { Result } from "./tool.ts";

/** An item as a model reads it: the question while it is open, and the outcome once it has settled. */
export function readBack(item: Item) {
  const { id, key, revision, status, title, comments, metadata } = item;
  const { blocks, response, needsReply, expiresAt, masked, card } = item;
  const { answer, closedReason, acknowledgedBy } = item;
  return {
    id,
    key,
    revision,
    status,
    title,
    ...(status === "open"
      ? { blocks, response, needsReply, expiresAt, masked, cardError: card.error }
      : { answer, closedReason, acknowledgedBy }),
    comments,
    metadata,
  };
}

function whileOpen({ id, revision, needsReply, card, comments }: Item) {
  if (card.state === "failed") {
    return `is open, but Slack will not show it, so nobody can answer: ${card.error} Tell the user.`;
  }
  if (!needsReply) return "is in Slack and needs no reply. Carry on; read_inbox shows any answer.";
  const reply = comments?.at(-1)?.by
    ? " A person has commented, which is not an answer: reply with comment_on_item, or post again under the key."
    : "";
  const wait = `call wait_for_answer with ${JSON.stringify({ id, revision })}, again each time it says so`;
  return `is still open, which is not a yes.${reply} Do other work meanwhile, or ${wait}.`;
}

function standsHow({ status, answer, item }: Standing) {
  switch (status) {
    case "open":
      return whileOpen(item);
    case "answered":
      return `has its answer: ${answer && describeAnswer(answer)}`;
    case "expired":
      return `has expired. ${answer ? describeAnswer(answer) : "Nobody answered, which is not a yes."}`;
    case "closed":
      return `is closed, and has no answer. The reason: ${JSON.stringify(item.closedReason)}`;
    case "superseded":
      return `is not the revision that you waited for, which gives no answer. Wait for revision ${item.revision}.`;
  }
}

export const reportOn = (standing: Standing, lead = ""): Result => ({
  message: `${lead}${describeItem(standing.item)} ${standsHow(standing)}`,
  ...readBack(standing.item),
  status: standing.status,
});
