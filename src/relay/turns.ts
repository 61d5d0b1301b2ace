import { Tally } from "./tally.ts";

/** Lets each key have so many turns at once. The rest wait in order, behind nobody but their own. */
export class Turns {
  readonly #atOnce: number;
  readonly #taken = new Tally();
  readonly #waiting = new Map<string, (() => void)[]>();

  constructor(atOnce: number) {
    this.#atOnce = atOnce;
  }

  /** Undefined if the turn starts now. */
  take(key: string): Promise<void> | undefined {
    if (this.#taken.of(key) < this.#atOnce) {
      this.#taken.add(key, 1);
      return undefined;
    }
    return new Promise((resolve) => this.#waiting.getOrInsert(key, []).push(resolve));
  }

  end(key: string) {
    const waiting = this.#waiting.get(key);
    if (!waiting) return this.#taken.add(key, -1);
    if (waiting.length === 1) this.#waiting.delete(key);
    waiting.shift()?.();
  }
}
