import type { BlockAction } from "@slack/bolt";
import type { ModalView } from "@slack/types";
import { replyFromControl } from "../../blocks/answers.ts";
import { type Control, readControl } from "../../blocks/controls.ts";
import { renderModal, renderNoticeModal } from "../../blocks/modal.ts";

import { answer, hasJustChanged, QUESTION_CHANGED, settledAlready } from "../inbox/answer.ts";
import { clockOf } from "../inbox/ledger.ts";
import { retry, sendNow, undo } from "../inbox/undo.ts";
import type { ItemSituation } from "../store/records.ts";
import { Refusal } from "../wire/refusals.ts";
import { besideCard, offerUndo } from "./aftermath.ts";
import type { Bot } from "./bot.ts";
import { DETAILS } from "./draw.ts";
import { failureOf } from "./failures.ts";
import { Origin } from "./origin.ts";
import { viewOf } from "./view.ts";

type ItemControl = Exclude<Control, { do: "nothing" }>;

export const ITEM_GONE = new Refusal("not_found", "This item no longer exists.");
export const NOT_CONFIRMED =
  "Askwire could not reach its database, so this may not have been recorded. Please try again in a moment.";

const NOTHING_SELECTED = new Refusal("invalid_reply", "Select an option first, then press Submit.");
const AFTERTHOUGHTS = { undo, "send-now": sendNow, retry };
const DONE = { answer: "Recorded.", undo: "Undone.", "send-now": "Sent.", retry: "Trying again." };

/** A click is committed first and acknowledged second, so what Slack saw acknowledged is never lost. */
export async function onClick(bot: Bot, body: BlockAction, ack: () => Promise<void>) {
  const [action] = body.actions;
  const control = action && readControl(action);
  if (!control) bot.log.warn({ actionId: action?.action_id }, "ignored an unknown Slack action");
  if (!control || control.do === "nothing") return ack();

  const origin = new Origin(bot, body);
  try {
    const situation = await bot.store.situations.ofItem(control.itemId);
    // A Home tab outlives its reader's place in a channel.
    const unseen =
      situation && origin.is === "home" && (await bot.people.refuseUnseen(origin.userId, situation));
    const refusal = !situation
      ? ITEM_GONE
      : unseen ||
        (control.do === "open"
          ? await openModal(bot, origin, control, situation, ack)
          : await act(bot, origin, control, situation));
    await ack();
    if (refusal) bot.inBackground(origin.say(refusal.detail, refusal.people));
    if (situation && origin.is === "card") bot.inBackground(mendCard(bot, origin, control, situation));
    if (origin.is !== "card" && control.do !== "open")
      bot.inBackground(bot.home.refresh(origin.userId, origin.is === "home"));
  } catch (error) {
    bot.inBackground(origin.say(NOT_CONFIRMED));
    throw error;
  }
}

async function act(
  bot: Bot,
  origin: Origin,
  control: Exclude<ItemControl, { do: "open" }>,
  known: ItemSituation,
) {
  const { round } = control;
  const via = origin.is === "home" ? "home" : "button";
  const onCardAt = origin.is === "card" ? clockOf(known) : undefined;
  const reply =
    control.do === "answer" && round === known.item.state.round
      ? replyFromControl(viewOf(known), control.pick, origin.values)
      : undefined;
  if (control.do === "answer" && round === known.item.state.round && !reply) return NOTHING_SELECTED;

  const { result, situation } = await bot.people.act(origin.userId, known, (draft, actor) =>
    control.do === "answer"
      ? answer(draft, { actor, via, saw: { round }, onCardAt, reply })
      : AFTERTHOUGHTS[control.do](draft, { actor, via, round }),
  );
  if (result instanceof Refusal) return result;

  if (origin.is === "private" || origin.is === "modal") bot.inBackground(origin.say(DONE[control.do]));
  const tell = origin.is === "card" ? origin.whisper.bind(origin) : besideCard(bot, situation, origin.userId);
  if (result) bot.inBackground(offerUndo(bot, origin.userId, result, situation, tell));
  return undefined;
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
  const drawn = DETAILS.map(
    (detail) => () => renderModal(viewOf(situation), control.modal, { detail, files, page, stale }),
  );
  return showSimplestNeeded(bot, origin, drawn);
}

async function showSimplestNeeded(bot: Bot, origin: Origin, drawings: (() => ModalView)[]) {
  for (const draw of [...drawings, () => renderNoticeModal("Slack will not show this item's content.")]) {
    try {
      await origin.showModal(draw());
      return undefined;
    } catch (error) {
      const failure = failureOf(error);
      if (!failure) throw error;
      bot.log.warn({ error: failure.code }, "Slack did not show a modal");
      if (failure.kind !== "content") break;
    }
  }
  return new Refusal("unavailable", "Slack did not open the dialog. Please press the button again.");
}

/** A click shows what a message really looks like: it may be a stray copy, or have missed an edit. */
async function mendCard(bot: Bot, { message }: Origin, control: ItemControl, { card, item }: ItemSituation) {
  if (!message || !card.ts) return;
  if (message.ts !== card.ts || message.channel !== card.channel) await bot.web.chat.delete(message);
  else if (control.round !== item.state.round && card.drawn === card.wanted)
    await bot.store.cards.markBehind(card.id);
}
