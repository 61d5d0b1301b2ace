import type { ItemRecord, Outcome } from "../store/records.ts";
import { describeAnswer, describeItem } from "../wire/wording.ts";
import type { ItemDraft } from "./draft.ts";
import { nonce } from "./ids.ts";
import { isHeld } from "./standing.ts";

// The steps by which an item gets an outcome, or loses one that the agent never saw.

/** How a delivery names its item. */
export const itemRef = ({ id, key, content, state }: ItemRecord) => ({
  id,
  key,
  revision: state.revision,
  title: content.title,
  metadata: content.metadata,
});

export function tellRequester(draft: ItemDraft, what: string) {
  const { requester } = draft.item.content;
  if (requester) draft.notes.push({ kind: "line", text: `${requester}, ${what}`, people: [requester] });
}

export function release(draft: ItemDraft) {
  const { outcome } = draft.item.state;
  if (outcome?.status !== "answered") return;
  const item = itemRef(draft.item);
  const answer = { ...outcome.reply, by: outcome.by };
  const text = `Your ask ${describeItem(item)} was answered. ${describeAnswer(answer)}`;
  const deliveryId = draft.item.content.needsReply
    ? draft.deliver({ type: "item.answered", data: { item, answer, text } })
    : undefined;
  draft.update({ outcome: { ...outcome, releasedAt: draft.nextUpdatedAt() }, deliveryId });
  const { reply } = outcome.reply;
  tellRequester(draft, `this was ${reply === "approved" || reply === "declined" ? reply : "answered"}.`);
}

export function expire(draft: ItemDraft, { withDefault }: { withDefault: boolean }) {
  const { content } = draft.item;
  const fallback = withDefault ? content.default : undefined;
  const item = itemRef(draft.item);
  const answer = fallback && { ...fallback, by: [] };
  const text = `Your ask ${describeItem(item)} expired. ${answer ? describeAnswer(answer) : "It has no answer."}`;
  const deliveryId = content.needsReply
    ? draft.deliver({ type: "item.expired", data: { item, answer, text } })
    : undefined;
  settle(draft, { status: "expired", default: fallback }, deliveryId);
  draft.audit("item.expired", { default: fallback });
  tellRequester(draft, "this expired with no answer.");
}

export function takeBack(draft: ItemDraft, reason: string) {
  voidHeldAnswer(draft, "closed this");
  settle(draft, { status: "closed", reason });
  draft.audit("item.closed", { reason });
  tellRequester(draft, "the agent closed this.");
}

function settle(draft: ItemDraft, outcome: Outcome, deliveryId?: string) {
  draft.update({ outcome, deliveryId, reopened: undefined, updatedAt: draft.nextUpdatedAt() });
}

/** The agent moved on before it could see the answer. Whoever gave it must not believe that it arrived. */
export function voidHeldAnswer(draft: ItemDraft, whatTheAgentDid: string) {
  const { state } = draft.item;
  if (state.outcome?.status !== "answered" || !isHeld(state)) return;
  const { by } = state.outcome;
  const people = by.slice(-10).map(({ id }) => id);
  draft.update({ votes: [] });
  draft.audit("answer.voided", { by });
  draft.notes.push({
    kind: "line",
    text: `${people.join(", ")}: the agent ${whatTheAgentDid} before your answer was sent, so it was not sent.`,
    people,
  });
}

/** Only for an outcome that was never exposed. */
export function withdrawOutcome(draft: ItemDraft) {
  draft.deliveries.delete(draft.item.state.deliveryId ?? "");
  draft.update({ outcome: undefined, deliveryId: undefined });
}

/** A late copy of any earlier click names the old round, and so changes nothing. */
export function startRound(draft: ItemDraft) {
  draft.update({ round: nonce(), roundOpenedAt: draft.now });
}

/** Someone did answer in time, so the default does not speak for them. */
export function expireIfOverdue(draft: ItemDraft) {
  const { outcome, expiresAt } = draft.item.state;
  if (!outcome && expiresAt !== undefined && expiresAt <= draft.now) expire(draft, { withDefault: false });
}

/** An edit notifies nobody, and the card may be far up the channel by now. */
export function announceReopening(draft: ItemDraft, text: string, people: string[]) {
  // In a digest a broadcast is said once for all, and names no ask.
  const broadcast = draft.item.cardId === draft.item.id;
  draft.notes.push({ kind: "line", text: [text, ...people].join(" "), people, broadcast });
}
