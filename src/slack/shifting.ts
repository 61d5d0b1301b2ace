import { LRUCache } from "lru-cache";
import { Refusal } from "../wire/refusals.ts";

/** Slower than this, two clicks are two decisions. */
const DOUBLE_CLICK_MS = 600;

interface Click {
  userId: string;
  clickedAt: number;
}

export const LIST_SHIFTED = new Refusal(
  "question_changed",
  "The list moved under your click, so that one was not recorded. Please read it, then answer.",
);

/**
 * In Home and Review, an answered ask leaves the list and the next one's button takes its place.
 * The second half of a double click must not answer that one unread.
 */
export class ShiftingLists {
  readonly #lastAnswered = new LRUCache<string, { itemId: string; clickedAt: number }>({ max: 5000 });

  /** Any other click in between shows that the person has their eyes on the list. */
  noteClick({ userId, clickedAt }: Click, itemId?: string) {
    this.#lastAnswered.set(userId, itemId ? { itemId, clickedAt } : undefined);
  }

  hasShifted({ userId, clickedAt }: Click, itemId: string) {
    const last = this.#lastAnswered.get(userId);
    return last !== undefined && last.itemId !== itemId && clickedAt - last.clickedAt < DOUBLE_CLICK_MS;
  }
}
