import { hasEnded, type ItemIndex } from "../store/change.ts";
import type { DeliveryRecord, ItemRecord, ItemState, Situation } from "../store/records.ts";
import { sha256 } from "./ids.ts";

// What an item's state means. Nothing here changes anything.

export const isNotice = ({ content }: ItemRecord) => content.response.type === "none";

export const isHeld = ({ outcome }: ItemState) =>
  outcome?.status === "answered" && outcome.releasedAt === undefined;

/** As the agent would read it: a held answer does not show. */
export const readsOpen = (state: ItemState) => !state.outcome || isHeld(state);

export const isBlocking = ({ content, state }: ItemRecord) => content.needsReply && readsOpen(state);

/** Whether the agent may have seen the outcome. From then on nothing undoes it. */
export const isExposed = (state: ItemState, delivery?: DeliveryRecord) =>
  Boolean(state.read || delivery?.state.exposed || delivery?.state.attempt);

export const updatedAt = ({ outcome, updatedAt: lastChange }: ItemState) =>
  Math.max(lastChange, (outcome?.status === "answered" && outcome.releasedAt) || 0);

/** When time alone next changes the item. */
export function nextDueAt(state: ItemState) {
  if (state.outcome)
    return state.outcome.status === "answered" && isHeld(state) ? state.outcome.heldUntil : undefined;
  const times = [state.expiresAt, state.remindAt, state.escalateAt].filter((time) => time !== undefined);
  return times.length > 0 ? Math.min(...times) : undefined;
}

const PRIORITY_RANK = { urgent: 0, normal: 1, low: 2 };

export function indexOf(item: ItemRecord): ItemIndex {
  const { content, state } = item;
  const priority = PRIORITY_RANK[content.priority ?? "normal"];
  const mayNotApprove = content.response.type === "approval" && content.requester ? [content.requester] : [];
  return {
    phase: isHeld(state) ? "held" : (state.outcome?.status ?? "open"),
    blocking: isBlocking(item),
    isNotice: isNotice(item),
    urgent: priority === 0,
    // `owner` stands for different people in different sessions, so the content alone does not settle it.
    likeness: state.responders
      ? sha256(JSON.stringify([state.contentHash, state.responders, state.everyone]))
      : state.contentHash,
    // Urgent first, then whatever keeps an agent waiting.
    rank: priority === 0 ? Number(!content.needsReply) : priority + (content.needsReply ? 1 : 3),
    notAwaited: state.outcome ? [] : [...mayNotApprove, ...state.votes.map((vote) => vote.by.id)],
    updatedAt: updatedAt(state),
    dueAt: nextDueAt(state),
  };
}

type Recipient = Pick<Situation, "agent" | "session">;

/** Nothing can revive the session, so none of its mail will arrive. */
const isOverForGood = ({ agent, session: { settings } }: Recipient) =>
  Boolean(agent.deleted || settings?.stoppedBy || settings?.cutOff);

/** How far a released answer has come on its way to the agent. */
function handoffOf(state: ItemState, to: Recipient, delivery?: DeliveryRecord) {
  const { acknowledged, gaveUp, error, attempt, exposed } = delivery?.state ?? {};
  if (state.read || acknowledged) return { state: "received" } as const;
  if (isOverForGood(to)) {
    const cause = to.agent.deleted ? "agent-removed" : "session-over";
    return { state: "abandoned", cause, mayHaveArrived: isExposed(state, delivery) } as const;
  }
  if (hasEnded(to.session)) return { state: "session-ended" } as const;
  if (error !== undefined) return { state: gaveUp ? "unconfirmed" : "retrying", error } as const;
  return { state: attempt || exposed ? "sent" : "waiting" } as const;
}

/** What the card says of where an item stands. The card is repainted whenever this changes. */
export function standingOf(state: ItemState, to: Recipient, delivery?: DeliveryRecord) {
  const { outcome } = state;
  switch (outcome?.status) {
    case undefined:
      return { status: "open", reopened: state.reopened } as const;
    case "closed":
      return outcome;
    case "expired":
      return { status: "expired" as const, answer: outcome.default && { ...outcome.default, by: [] } };
    case "answered": {
      const handoff = isHeld(state)
        ? ({ state: "held", until: outcome.heldUntil } as const)
        : handoffOf(state, to, delivery);
      // Undo stays on the card through the moments of a retry, which would otherwise cost two edits each.
      const canUndo = handoff.state === "retrying" ? !delivery?.state.exposed : !isExposed(state, delivery);
      const { reply, by, via, at } = outcome;
      return { status: "answered", answer: { ...reply, by }, via, at, handoff, canUndo } as const;
    }
  }
}
