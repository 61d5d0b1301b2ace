import { LRUCache } from "lru-cache";
import type { ItemSituation, Situation } from "../store/records.ts";

/** Thrown when work on a guess has come to no commit, so that nothing has shown the guess to be right. */
export const WRONG_GUESS = new Error("a guess was not borne out");

/** Runs `work` on the guess if there is one, and from its start again on a real read if that was wrong. */
export async function guessFirst<Read, Result>(
  guess: Read | undefined,
  load: () => Promise<Read | undefined>,
  work: (situation: Read | undefined) => Promise<Result>,
) {
  try {
    if (guess) return await work(guess);
  } catch (error) {
    if (error !== WRONG_GUESS) throw error;
  }
  return work(await load());
}

/** About the bytes of a situation, apart from its item's text. */
const BASE_SIZE = 4000;

const sizeOf = ({ item }: ItemSituation) => BASE_SIZE + JSON.stringify(item.content).length;

/**
 * What a read would most likely find, after a post that made a new item: that item unchanged at its first click,
 * and its session unchanged at the next post. A guess saves the read and decides nothing, since a commit checks all
 * that it stands on.
 */
export class Guesses {
  readonly #sessions = new LRUCache<string, Situation>({ max: 1000 });
  readonly #items = new LRUCache<string, ItemSituation>({ maxSize: 4_000_000, sizeCalculation: sizeOf });

  /**
   * `place` is whatever decides a new item's session and inbox. After a post that made none, the next is as likely
   * to be for a key that exists, so nothing is guessed.
   */
  afterPost(place: string, made?: ItemSituation) {
    // The older of two secrets lapses by the clock, with no change for a commit to find.
    if (!made || made.agent.webhookSecrets.length > 1) {
      this.#sessions.delete(place);
      return;
    }
    this.#sessions.set(place, { ...made, item: null, card: null, receipts: {}, isGuess: true });
    this.#items.set(made.item.id, { ...made, isGuess: true });
  }

  beforePost(place: string) {
    return this.#sessions.get(place);
  }

  /** Its card is as it was before Slack took it. */
  beforeClick(itemId: string) {
    const guess = this.#items.get(itemId);
    this.#items.delete(itemId);
    return guess;
  }
}
