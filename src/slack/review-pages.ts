import type { Drawing } from "../../blocks/card.ts";
import { renderReview, type Review, REVIEW_PAGE } from "../../blocks/review.ts";
import { nonce } from "../inbox/ids.ts";
import type { ItemSituation } from "../store/records.ts";
import type { Bot } from "./bot.ts";
import { viewOf } from "./view.ts";

const SETTLED_SHOWN = 5;

const listed = (situation: ItemSituation) => ({ view: viewOf(situation), channel: "" });

async function readReviewPage(bot: Bot, digestId: string, userId: string, offset: number): Promise<Review> {
  const { digests, situations, bulkAnswers } = bot.store;
  const [page, settledIds] = await Promise.all([
    digests.likeAsks(digestId, userId, offset, REVIEW_PAGE),
    digests.latestSettled(digestId, SETTLED_SHOWN),
  ]);
  if (page.length === 0 && offset > 0) return readReviewPage(bot, digestId, userId, 0);

  const groups = page.map(async ({ asks, agents }) => {
    const [itemId = "", round] = asks[0] ?? [];
    const first = await situations.ofItem(itemId);
    if (!first || first.item.state.round !== round || first.item.state.outcome) return [];
    const bulkId = asks.length > 1 ? nonce() : undefined;
    // Kept now, so that "all" can only ever mean what this person is about to be shown.
    if (bulkId) await bulkAnswers.keepShown({ id: bulkId, digestId, userId, asks });
    return [{ first: listed(first), count: asks.length, agents, bulkId }];
  });
  const settled = await Promise.all(settledIds.map((id) => situations.ofItem(id)));
  return {
    digestId,
    offset,
    groups: (await Promise.all(groups)).flat(),
    groupCount: page[0]?.groups ?? 0,
    settled: settled.filter((each) => each !== undefined).map(listed),
  };
}

/** Gives a function that draws this person's Review as it now stands. */
export async function reviewFor(
  bot: Bot,
  userId: string,
  { digestId, offset }: { digestId: string; offset: number },
) {
  const review = await readReviewPage(bot, digestId, userId, offset);
  return (drawing: Drawing = {}, word?: string, people?: string[]) =>
    renderReview(review, Date.now(), drawing, word, people);
}

/** Brings a Review up to date after its person answered in a modal on top of it. */
export async function refreshReview(
  bot: Bot,
  userId: string,
  { card }: ItemSituation,
  modal?: { previous_view_id?: string | null },
) {
  if (card.kind !== "digest" || !modal?.previous_view_id) return;
  const draw = await reviewFor(bot, userId, { digestId: card.id, offset: 0 });
  await bot.web.views.update({ view_id: modal.previous_view_id, view: draw() });
}
