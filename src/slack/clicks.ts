import { replyFromControl } from "../../blocks/answers.ts";
import type { Control } from "../../blocks/controls.ts";
import { renderModal } from "../../blocks/modal.ts";

import { answer, hasJustChanged, QUESTION_CHANGED, settledAlready } from "../inbox/answer.ts";
import { guessFirst, WRONG_GUESS } from "../inbox/guesses.ts";
import { retry, sendNow, undo } from "../inbox/undo.ts";
import { type CardRecord, clockOf, type ItemSituation } from "../store/records.ts";
import { Refusal } from "../wire/refusals.ts";
import { isRefusing } from "../wire/reply.ts";
import { besideCard, offerUndo } from "./aftermath.ts";
import type { Bot } from "./bot.ts";
import type { Origin } from "./origin.ts";
import { LIST_SHIFTED } from "./shifting.ts";
import { viewOf } from "./view.ts";

type ItemControl = Exclude<Control, { do: "nothing" }>;

/** `card` is as a commit left it. A guess does not know where the card's message is. */
type Clicked = { refusal?: Refusal; card?: CardRecord };

export const ITEM_GONE = new Refusal("not_found", "This item no longer exists.");
const NOTHING_SELECTED = new Refusal("invalid_reply", "Select an option first, then press Submit.");
const AFTERTHOUGHTS = { undo, "send-now": sendNow, retry };
const DONE = { answer: "Recorded.", undo: "Undone.", "send-now": "Sent.", retry: "Trying again." };

export function onItemClick(bot: Bot, origin: Origin, control: ItemControl, ack: () => Promise<void>) {
  const isAnswerOnCard = origin.is === "card" && control.do === "answer";
  return guessFirst(
    isAnswerOnCard ? bot.ledger.guesses.beforeClick(control.itemId) : undefined,
    () => bot.store.situations.ofItem(control.itemId),
    async (known) => (known ? onKnownItem(bot, origin, control, known, ack) : ITEM_GONE),
  );
}

async function onKnownItem(
  bot: Bot,
  origin: Origin,
  control: ItemControl,
  known: ItemSituation,
  ack: () => Promise<void>,
) {
  const unseen =
    mayBeOutsider(origin, control, known) &&
    (await bot.people.refuseUnseen(origin.userId, known, origin.via));
  const { refusal, card = known.card }: Clicked = unseen
    ? { refusal: unseen }
    : control.do === "open"
      ? { refusal: await openModal(bot, origin, control, known, ack) }
      : await act(bot, origin, control, known);
  if (origin.is === "card") bot.inBackground(mendCard(bot, origin, control, { card, item: known.item }));
  else if (control.do !== "open") bot.inBackground(bot.home.refresh(origin.userId, origin.is === "home"));
  return refusal;
}

/** A Home tab outlives its reader's place in a channel. An old View all shows today's question, wherever that is asked. */
function mayBeOutsider({ is, message }: Origin, control: ItemControl, { item, card }: ItemSituation) {
  if (is === "home") return true;
  const isOnCard = is === "card" && message?.ts === card.ts && card.shown?.revision === item.state.revision;
  return control.do === "open" && control.round !== item.state.round && !isOnCard;
}

async function act(
  bot: Bot,
  origin: Origin,
  control: Exclude<ItemControl, { do: "open" }>,
  known: ItemSituation,
): Promise<Clicked> {
  const { round } = control;
  const { via } = origin;
  const onCardAt = origin.is === "card" ? clockOf(known) : undefined;
  const reply =
    control.do === "answer" && round === known.item.state.round
      ? replyFromControl(viewOf(known), control.pick, origin.values)
      : undefined;
  if (control.do === "answer" && round === known.item.state.round && !reply) {
    if (known.isGuess) throw WRONG_GUESS;
    return { refusal: NOTHING_SELECTED };
  }

  const isListed = origin.is === "home" || origin.is === "review";
  if (isListed && reply && !isRefusing(reply) && bot.lists.hasShifted(origin, control.itemId)) {
    return { refusal: await bot.people.refuse(origin.userId, known, via, LIST_SHIFTED) };
  }
  if (isListed) bot.lists.noteClick(origin, reply && control.itemId);

  const { result, situation } = await bot.people.act(origin.userId, known, via, (draft, actor) =>
    control.do === "answer"
      ? answer(draft, { actor, via, saw: { round }, onCardAt, reply })
      : AFTERTHOUGHTS[control.do](draft, { actor, via, round }),
  );
  if (result instanceof Refusal) {
    // A refusal leaves the card alone, so its commit does not say where that is.
    const read = known.isGuess ? await bot.store.situations.ofItem(control.itemId) : undefined;
    return { refusal: result, card: read?.card };
  }

  if (origin.is === "review") bot.inBackground(origin.redrawReview());
  if (origin.is === "modal") bot.inBackground(origin.refreshReviewBelow(situation));
  if (origin.is === "private" || origin.is === "modal") bot.inBackground(origin.say(DONE[control.do]));
  const tell = origin.is === "card" ? origin.whisper.bind(origin) : besideCard(bot, situation, origin.userId);
  if (result) bot.inBackground(offerUndo(bot, origin.userId, result, situation, tell));
  return { card: situation.card };
}

async function openModal(
  bot: Bot,
  origin: Origin,
  control: Extract<ItemControl, { do: "open" }>,
  situation: ItemSituation,
  ack: () => Promise<void>,
) {
  const { outcome, round } = situation.item.state;
  const isStale = control.round !== round;
  if (control.modal !== "all" && outcome) return settledAlready(outcome);
  if (control.modal !== "all" && isStale) return QUESTION_CHANGED;
  if (origin.is === "card" && !outcome && !isStale && hasJustChanged(situation, clockOf(situation))) {
    return QUESTION_CHANGED;
  }
  await ack();
  // Who they are is looked up while they type.
  bot.inBackground(bot.people.actorFor(origin.userId, situation));

  const { files } = await bot.uploads.of(situation);
  const stale = isStale && origin.is === "modal" ? { typed: [] } : undefined;
  const page = isStale ? 0 : control.page;
  return origin.showDrawn((detail) =>
    renderModal(viewOf(situation), control.modal, { detail, files, page, stale }),
  );
}

/** A click shows what a message really looks like: it may be a stray copy, or have missed an edit. */
async function mendCard(
  bot: Bot,
  { message }: Origin,
  control: ItemControl,
  { card, item }: Pick<ItemSituation, "card" | "item">,
) {
  if (!message || !card.ts) return;
  if (message.ts !== card.ts || message.channel !== card.channel) await bot.web.chat.delete(message);
  else if (control.round !== item.state.round) {
    await bot.store.cards.markBehind(card.id);
    bot.wakePainter();
  }
}
