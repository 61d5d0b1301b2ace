import { isUserId } from "../wire/text.ts";
import type { ItemDraft } from "./draft.ts";
import { expire, release, takeBack } from "./outcomes.ts";
import { askAfresh, isInDoubt } from "./restored.ts";
import { isHeld, readsOpen } from "./standing.ts";

const MAX_REMINDED = 20;

/**
 * Applies whatever has fallen due. Every transition starts here, so none depends on a timer having fired.
 * Each event clears its own time in the same commit, and so happens once.
 */
export function catchUpWithClock(draft: ItemDraft) {
  if (isInDoubt(draft)) askAfresh(draft);
  const { state } = draft.item;
  const isDue = (time?: number) => time !== undefined && time <= draft.now;

  if (closeIfOrphaned(draft)) return;
  if (state.outcome) {
    if (state.outcome.status === "answered" && isHeld(state) && isDue(state.outcome.heldUntil))
      release(draft);
  } else if (isDue(state.expiresAt)) {
    expire(draft, { withDefault: true });
  } else {
    if (isDue(state.remindAt)) remind(draft);
    if (isDue(state.escalateAt)) escalate(draft);
  }
}

/** Nothing stays open for an agent that was removed, nor opens again, as by an undo. Says whether it closed the item. */
export function closeIfOrphaned(draft: ItemDraft) {
  if (!draft.read.agent.deleted || !readsOpen(draft.item.state)) return false;
  // They would announce a reopening that nobody will see.
  draft.notes.length = 0;
  takeBack(draft, "The agent that asked was removed.");
  return true;
}

function remind(draft: ItemDraft) {
  const { everyone, responders, mentions, votes } = draft.item.state;
  const { rules } = draft.read.inbox;
  // An agent chose the responders, and may not use a reminder to ping a group that it could not ping itself.
  const mayPing = (id: string) => isUserId(id) || rules.mayNotify?.includes(id);
  const people = [...new Set([...mentions, ...((everyone ?? responders)?.filter(mayPing) ?? [])])]
    .filter((id) => !votes.some((vote) => vote.by.id === id))
    .slice(0, MAX_REMINDED);
  draft.update({ remindAt: undefined });
  draft.audit("item.reminded", { people });
  const text = ["Reminder: this is still waiting for an answer.", ...people].join(" ");
  draft.notes.push({ kind: "line", text, people, broadcast: true });
}

/** Gets other people's attention. It gives nobody the right to answer. */
function escalate(draft: ItemDraft) {
  const { escalate: rule, channel } = draft.read.inbox.rules;
  draft.update({ escalateAt: undefined });
  if (!rule) return;
  draft.audit("item.escalated", { people: rule.to });
  const text = ["Escalated: this is still waiting for an answer.", ...rule.to].join(" ");
  draft.notes.push({ kind: "line", text, people: rule.to, broadcast: true });
  // A mention in someone else's DM reaches nobody.
  if (!isUserId(channel)) return;
  for (const to of rule.to.filter(isUserId)) {
    const ask = `${draft.read.agent.name} is still waiting for an answer in the inbox ${draft.read.inbox.name}`;
    draft.notes.push({ kind: "direct", to, text: `Escalated: ${ask}: ${draft.item.content.title}` });
  }
}
