import type { ItemSituation } from "../store/records.ts";
import type { Item } from "../wire/item.ts";
import type { ItemDraft } from "./draft.ts";
import { acknowledge } from "./handoff.ts";
import { isHeld, isNotice, readsOpen, updatedAt } from "./standing.ts";

const iso = (time: number) => new Date(time).toISOString();

type Seen = Pick<ItemDraft["read"], "agent" | "session" | "inbox" | "item" | "card">;

function describe({ agent, session, inbox, item, card }: Seen, showOutcome: boolean): Item {
  const { content, state } = item;
  const outcome = showOutcome ? state.outcome : undefined;
  const answer =
    outcome?.status === "answered"
      ? { ...outcome.reply, by: outcome.by }
      : outcome?.status === "expired"
        ? outcome.default && { ...outcome.default, by: [] }
        : undefined;
  return {
    id: item.id,
    key: item.key,
    agent: agent.name,
    session: session.name,
    inbox: inbox.name,
    revision: state.revision,
    version: state.wireVersion,
    status: outcome?.status ?? "open",
    ...content,
    expiresAt: content.expiresAt ?? (state.expiresAt === undefined ? undefined : iso(state.expiresAt)),
    answer,
    closedReason: outcome?.status === "closed" ? outcome.reason : undefined,
    comments: state.comments.length > 0 ? state.comments : undefined,
    acknowledgedBy: outcome && isNotice(item) ? state.votes.map((vote) => vote.by) : undefined,
    masked: state.masked || undefined,
    card:
      card?.id === item.cardId ? { state: card.state, error: card.error ?? undefined } : { state: "pending" },
    postedAt: iso(state.postedAt),
    updatedAt: iso(updatedAt(state)),
  };
}

/**
 * The only way in which an agent is shown an item. A held answer does not show, and a released one is marked
 * as exposed in the commit that must succeed before the item leaves.
 */
export function reveal(draft: ItemDraft, { settleMailbox = false } = {}): Item {
  const { state } = draft.item;
  const settled = !readsOpen(state);
  if (settled && state.outcome?.status !== "closed" && !state.read) {
    draft.update({ read: true });
    draft.audit("outcome.read");
  }
  const delivery = draft.outcomeDelivery;
  if (settleMailbox && delivery?.state.inMailbox) {
    if (draft.webhookFor(delivery.state.body)) draft.updateDelivery(delivery, { inMailbox: false });
    else acknowledge(draft, delivery.id, "read");
  }
  return describe({ ...draft.read, item: draft.item }, settled);
}

/** People see a held answer, as they do on the card. The agent's metadata is not for them. */
export function showToPerson(situation: ItemSituation): Item {
  const { state } = situation.item;
  const heldUntil =
    state.outcome?.status === "answered" && isHeld(state) ? iso(state.outcome.heldUntil) : undefined;
  return { ...describe(situation, true), metadata: undefined, heldUntil };
}
