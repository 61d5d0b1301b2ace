import type { ItemView } from "../../blocks/view.ts";
import { quorumOf } from "../inbox/answer.ts";
import { standingOf } from "../inbox/standing.ts";
import type { ItemSituation } from "../store/records.ts";

export function viewOf(situation: ItemSituation): ItemView {
  const { item, agent, session, deliveries } = situation;
  const { state } = item;
  const { type } = item.content.response;
  const votes = state.votes.filter(({ reply }) => reply.reply === "approved" || type === "none");
  const delivery = deliveries.find(({ id }) => id === state.deliveryId);
  return {
    id: item.id,
    revision: state.revision,
    round: state.round,
    content: item.content,
    masked: state.masked,
    agent: agent.name,
    session: {
      name: session.name,
      label: session.settings?.label,
      state: session.settings?.state ?? "running",
    },
    postedAt: state.postedAt,
    expiresAt: state.expiresAt,
    mentions: state.mentions,
    responders: state.responders,
    quorum: quorumOf({ item, read: situation }),
    votes: votes.map(({ by, counts }) => ({ ...by, counts })),
    awaited: state.everyone?.filter((id) => !votes.some(({ by }) => by.id === id)) ?? [],
    standing: standingOf(state, situation, delivery),
  };
}
