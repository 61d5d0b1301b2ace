import { setTimeout as sleep } from "node:timers/promises";
import { renderPrivate } from "../../blocks/private.ts";
import type { Taken } from "../inbox/answer.ts";
import { isHeld } from "../inbox/standing.ts";
import type { ItemSituation } from "../store/records.ts";
import type { Bot } from "./bot.ts";
import type { Message } from "./messages.ts";
import { viewOf } from "./view.ts";

const CARD_PATIENCE_MS = 1000;

/** Makes sure that a person who has just answered has a way to undo it, even where the card shows none. */
export async function offerUndo(
  bot: Bot,
  userId: string,
  taken: Taken,
  situation: ItemSituation,
  tell: (message: Message) => Promise<void>,
) {
  const { state } = situation.item;
  if (taken === "counted" && !state.outcome && state.votes.at(-1)?.counts) {
    const view = viewOf(situation);
    const count = `${view.votes.filter((vote) => vote.counts).length} of ${view.quorum}`;
    return tell(renderPrivate(`You are counted: ${count}.`, { offer: { view, controls: ["undo"] } }));
  }
  if (taken !== "decided" || !isHeld(state)) return;

  await sleep(CARD_PATIENCE_MS, undefined, { ref: false });
  const later = await bot.store.situations.ofItem(situation.item.id);
  if (!later || later.card.drawn >= situation.card.wanted) return;
  if (later.item.state.round !== state.round || !isHeld(later.item.state)) return;
  bot.log.info({ itemId: later.item.id, userId }, "offered Undo privately");
  const offer = { view: viewOf(later), controls: ["undo" as const, "send-now" as const] };
  await tell(
    renderPrivate("Your answer is recorded and held for a moment. The card is slow to show it.", { offer }),
  );
}

/** A private word beside the item's card. */
export const besideCard =
  (bot: Bot, { card }: ItemSituation, userId: string) =>
  async (message: Message) => {
    if (card.channel) await bot.messages.whisper({ channel: card.channel }, userId, message);
  };
