import type { ViewResponseAction, ViewSubmitAction } from "@slack/bolt";
import { replyFromModal } from "../../blocks/answers.ts";
import type { DigestControl } from "../../blocks/digest.ts";
import { renderNoticeModal } from "../../blocks/modal.ts";
import { renderAnswerAll, renderBulkProgress } from "../../blocks/review.ts";
import { refuseActor } from "../inbox/eligibility.ts";
import { Refusal } from "../wire/refusals.ts";
import type { Bot } from "./bot.ts";
import type { Origin } from "./origin.ts";
import { reviewFor } from "./review-pages.ts";
import { errorsBeside, refuseCredentials } from "./typed.ts";
import { viewOf } from "./view.ts";

const OUT_OF_DATE = new Refusal(
  "question_changed",
  "These asks have changed, so nothing was recorded. Open Review again.",
);

async function findShown(bot: Bot, bulkId: string, userId: string) {
  const bulk = await bot.store.bulkAnswers.find(bulkId, userId);
  const [itemId, round] = bulk?.asks[0] ?? [];
  const first = itemId ? await bot.store.situations.ofItem(itemId) : undefined;
  return bulk && first && first.item.state.round === round ? { bulk, first } : undefined;
}

export async function onDigestClick(bot: Bot, origin: Origin, control: DigestControl) {
  const { userId } = origin;
  if (control.do === "review") {
    const draw = await reviewFor(bot, userId, { digestId: control.of, offset: control.page });
    return origin.showDrawn((detail) => draw({ detail }));
  }
  if (control.do === "undo-all") {
    if (!(await bot.store.bulkAnswers.find(control.of, userId))) return OUT_OF_DATE;
    await bot.store.bulkAnswers.takeBack(control.of);
    bot.bulk.wake();
    if (origin.is === "modal")
      bot.inBackground(origin.say("Undoing. You will be told in the channel how it went."));
    return undefined;
  }
  const shown = await findShown(bot, control.of, userId);
  if (!shown) return OUT_OF_DATE;
  const { files } = await bot.uploads.of(shown.first);
  const bulk = { id: shown.bulk.id, count: shown.bulk.asks.length };
  const view = { ...viewOf(shown.first), standing: { status: "open" } as const };
  return origin.showDrawn((detail) => renderAnswerAll(view, bulk, { detail, files, page: control.page }));
}

/** Commits the list and the reply. Each ask is answered after the acknowledgement, by the one transition. */
export async function onAnswerAll(bot: Bot, { view, user }: ViewSubmitAction): Promise<ViewResponseAction> {
  const notice = ({ detail, people }: Refusal): ViewResponseAction => ({
    response_action: "update",
    view: renderNoticeModal(detail, [], people),
  });
  const credentials = refuseCredentials(view.state.values);
  if (credentials) return credentials;
  const shown = await findShown(bot, view.private_metadata, user.id);
  if (!shown) return notice(OUT_OF_DATE);
  const { bulk, first } = shown;
  const read = replyFromModal(viewOf(first), "all", view.state.values);
  if ("errors" in read) return errorsBeside(read.errors);
  const actor = await bot.people.actorFor(user.id, first);
  const refusal = actor instanceof Refusal ? actor : refuseActor(actor, first.inbox.rules, first.item);
  if (refusal) return notice(refusal);

  if (!(await bot.store.bulkAnswers.confirm(bulk.id, read.reply))) return notice(OUT_OF_DATE);
  bot.bulk.wake();
  const { blocks } = renderBulkProgress(
    `Answering all ${bulk.asks.length.toLocaleString("en-US")}.`,
    bulk.id,
  );
  return { response_action: "update", view: { ...renderNoticeModal(""), clear_on_close: true, blocks } };
}
