import type { ViewResponseAction, ViewSubmitAction } from "@slack/bolt";
import { readModal, replyFromModal, typedTexts } from "../../blocks/answers.ts";
import { renderModal, renderNoticeModal } from "../../blocks/modal.ts";
import { answer } from "../inbox/answer.ts";
import { inTime } from "../inbox/directory.ts";
import { Refusal } from "../wire/refusals.ts";
import { besideCard, offerUndo } from "./aftermath.ts";
import type { Bot } from "./bot.ts";
import { ITEM_GONE } from "./clicks.ts";
import { DETAILS } from "./draw.ts";
import { refreshReview } from "./review-pages.ts";
import { errorsBeside, refuseCredentials } from "./typed.ts";
import { viewOf } from "./view.ts";

/** Gives what to acknowledge a modal with. Whatever is refused, the person keeps what they typed. */
export async function onSubmission(
  bot: Bot,
  { view, user }: ViewSubmitAction,
): Promise<ViewResponseAction | undefined> {
  const { values } = view.state;
  const typed = typedTexts(values).map(({ text }) => text);
  const notice = ({ detail, people }: Refusal): ViewResponseAction => ({
    response_action: "update",
    view: renderNoticeModal(detail, typed, people),
  });
  const opened = readModal(view.private_metadata);
  const known = opened && (await bot.store.situations.ofItem(opened.itemId));
  const credentials = refuseCredentials(values);
  if (credentials && known)
    await bot.people.refuse(user.id, known, "modal", new Refusal("credential_refused", ""));
  if (credentials) return credentials;
  if (!opened || !known) return notice(ITEM_GONE);

  const read =
    opened.round === known.item.state.round ? replyFromModal(viewOf(known), opened.modal, values) : undefined;
  if (read && "errors" in read) return errorsBeside(read.errors);
  const { result, situation } = await bot.people.act(user.id, known, "modal", (draft, actor) =>
    answer(draft, { actor, via: "modal", saw: opened, reply: read?.reply }),
  );

  if (!(result instanceof Refusal)) {
    bot.inBackground(offerUndo(bot, user.id, result, situation, besideCard(bot, situation, user.id)));
    bot.inBackground(bot.home.refresh(user.id));
    bot.inBackground(refreshReview(bot, user.id, situation, view));
    return undefined;
  }
  // The new question may be in a conversation that they are not in.
  if (result.code === "question_changed" && (await inTime(bot.people.canSee(user.id, situation)))) {
    // A view sent with an acknowledgement gets no second try, so it is drawn no richer than the card could be.
    const detail = DETAILS[situation.card.shown?.simplified ?? 0];
    const { files } = await bot.uploads.of(situation);
    return {
      response_action: "update",
      view: renderModal(viewOf(situation), opened.modal, { detail, files, stale: { typed } }),
    };
  }
  const input = view.blocks.findLast((block) => block.type === "input")?.block_id;
  const canTryAgain = result.code === "unavailable" || result.code === "invalid_reply";
  return canTryAgain && input ? errorsBeside({ [input]: result.detail }) : notice(result);
}
