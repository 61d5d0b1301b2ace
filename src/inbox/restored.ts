import type { ItemDraft } from "./draft.ts";
import { announceReopening, expireIfOverdue, startRound, withdrawOutcome } from "./outcomes.ts";
import { isHeld, isNotice } from "./standing.ts";

// A restored database does not know what people did after its backup.

const MAX_TOLD = 10;

/** Whether the item may hold a vote that was undone, or its card may show a later question. */
export function isInDoubt(draft: ItemDraft) {
  const { state, content } = draft.item;
  const { outcome } = state;
  if (state.roundOpenedAt >= (draft.session.settings?.restoredAt ?? 0)) return false;
  if (!outcome) return true;
  if (outcome.status !== "answered" || isNotice(draft.item)) return false;
  // An attempt that was under way may have ended with nothing sent.
  if (state.read || draft.outcomeDelivery?.state.exposed) return false;
  // Nobody reads most answers that need no reply, and every task ever done must not come back.
  return isHeld(state) || content.needsReply || outcome.reply.reply === "approved";
}

export function askAfresh(draft: ItemDraft) {
  const { votes } = draft.item.state;
  startRound(draft);
  if (votes.length === 0 || isNotice(draft.item)) return;
  const by = votes.map((vote) => vote.by);
  withdrawOutcome(draft);
  draft.update({ votes: [] });
  draft.audit("answer.voided", { by });
  expireIfOverdue(draft);
  if (draft.item.state.outcome) return;
  const people = by.slice(0, MAX_TOLD).map(({ id }) => id);
  announceReopening(draft, "Askwire was restored from a backup, so this must be answered again.", people);
}
