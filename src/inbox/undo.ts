import type { Via } from "../wire/item.ts";
import { Refusal } from "../wire/refusals.ts";
import { hold, recordRefusal, settledAlready, verdictOf } from "./answer.ts";
import { type Actor, personOf } from "./directory.ts";
import type { ItemDraft } from "./draft.ts";
import { refuseActor } from "./eligibility.ts";
import { announceReopening, expireIfOverdue, release, startRound, withdrawOutcome } from "./outcomes.ts";
import { isExposed, isHeld } from "./standing.ts";

/** A person's say over an answer that has been given. A token's holder names no round. */
export interface AfterthoughtCommand {
  actor: Actor;
  via: Via;
  round?: string;
}

/** After this long, a card is taken to have scrolled away. */
const STILL_IN_VIEW_MS = 10 * 60_000;

const MOVED_ON = new Refusal("too_late", "The card has changed since, so nothing was done.");

function refuseUndo(draft: ItemDraft, { actor, round }: AfterthoughtCommand) {
  const { state } = draft.item;
  const own = state.votes.find((vote) => vote.by.id === actor.id);
  // Someone else's undo starts a round too, and must not cost this person theirs.
  if (round !== undefined && round !== state.round && round !== own?.round) return MOVED_ON;
  if (state.outcome && state.outcome.status !== "answered") return settledAlready(state.outcome);
  if (!own) {
    return state.outcome
      ? new Refusal("may_not_answer", "Only the person who answered may undo it.")
      : new Refusal("too_late", "You have no answer here to undo.");
  }
  if (!isExposed(state, draft.outcomeDelivery)) return undefined;
  return new Refusal("too_late", "It is too late to undo: the agent may already have your answer.");
}

/** Withdraws this person's vote, and with it an answer that rested on it. */
export function undo(draft: ItemDraft, command: AfterthoughtCommand) {
  const { actor, via } = command;
  const refusal = refuseUndo(draft, command);
  if (refusal) return recordRefusal(draft, actor, via, refusal, "undo");

  const { outcome, votes } = draft.item.state;
  const by = personOf(actor);
  draft.update({ votes: votes.filter((vote) => vote.by.id !== actor.id) });
  draft.audit("answer.undone", { by, via });
  startRound(draft);
  if (outcome?.status !== "answered" || !outcome.by.some(({ id }) => id === actor.id)) return undefined;

  withdrawOutcome(draft);
  const dropped = dropDecidingApprovals(draft);
  const verdict = verdictOf(draft);
  if (verdict) hold(draft, verdict);
  else draft.update({ reopened: { cause: "undone", by } });
  expireIfOverdue(draft);
  if (draft.item.state.outcome) return undefined;
  if (dropped.length > 0)
    announceReopening(draft, "An answer was undone, so please approve this again.", dropped);
  if (dropped.length > 0 || outcome.releasedAt === undefined) return undefined;

  // The requester was told of the answer at its release.
  const { requester } = draft.item.content;
  if (requester || draft.now - outcome.at > STILL_IN_VIEW_MS) {
    announceReopening(draft, "The answer was undone, so this is open again.", requester ? [requester] : []);
  }
  return undefined;
}

/** Undoing a decline, perhaps days later, must not release the approval that it overruled. Gives whose votes went. */
function dropDecidingApprovals(draft: ItemDraft): string[] {
  const verdict = verdictOf(draft);
  const last = verdict?.reply.reply === "approved" ? verdict.by.at(-1) : undefined;
  if (!last) return [];
  draft.update({ votes: draft.item.state.votes.filter((vote) => vote.by.id !== last.id) });
  draft.audit("answer.voided", { by: [last] });
  return [last.id, ...dropDecidingApprovals(draft)];
}

export function sendNow(draft: ItemDraft, { actor, via, round }: AfterthoughtCommand) {
  const { state } = draft.item;
  const refuse = (refusal: Refusal) => recordRefusal(draft, actor, via, refusal, "send-now");
  if (round !== state.round || state.outcome?.status !== "answered") return refuse(MOVED_ON);
  if (!isHeld(state)) return undefined;
  // The hold is the deciding voter's time to think again, so it is theirs alone to give up.
  if (state.outcome.by.at(-1)?.id !== actor.id) {
    return refuse(new Refusal("may_not_answer", "Only the person who answered may send it early."));
  }
  draft.audit("answer.sent_early", { by: personOf(actor) });
  release(draft);
  return undefined;
}

/** Starts the webhook's retries afresh, under the same id. */
export function retry(draft: ItemDraft, { actor, via, round }: AfterthoughtCommand) {
  const refusal =
    refuseActor(actor, draft.read.inbox.rules, draft.item) ?? (round !== draft.item.state.round && MOVED_ON);
  if (refusal) return recordRefusal(draft, actor, via, refusal, "retry");
  const delivery = draft.outcomeDelivery;
  if (!delivery?.state.gaveUp || delivery.state.acknowledged) return undefined;
  draft.updateDelivery(delivery, { gaveUp: undefined, failures: 0, retryUntil: undefined }, draft.now);
  draft.audit("delivery.retried", { delivery: delivery.id, by: personOf(actor) });
  return undefined;
}
