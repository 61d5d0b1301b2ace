import { Tally } from "./tally.ts";

interface Waiting {
  count: number;
  start: () => void;
}

/**
 * Shares out turns evenly among the keys that are using any. A key that has none always gets what it asks for, and
 * its further work waits in order, behind nobody but its own.
 */
export class Turns {
  readonly #inAll: number;
  readonly #taken = new Tally();
  readonly #waiting = new Map<string, Waiting[]>();

  constructor(inAll: number) {
    this.#inAll = inAll;
  }

  /** Undefined if the work may start now. */
  take(key: string, count = 1): Promise<void> | undefined {
    if (!this.#waiting.has(key) && this.#grant(key, count)) return undefined;
    return new Promise((start) => this.#waiting.getOrInsert(key, []).push({ count, start }));
  }

  end(key: string, count = 1) {
    this.#taken.add(key, -count);
    this.#startWaiting(key);
    // The others' shares have grown, unless there are still too many of them for a second turn each.
    if (this.#taken.of(key) === 0 && this.#taken.keys < this.#inAll)
      for (const other of this.#waiting.keys()) this.#startWaiting(other);
  }

  #startWaiting(key: string) {
    const waiting = this.#waiting.get(key);
    while (waiting?.[0] && this.#grant(key, waiting[0].count)) waiting.shift()?.start();
    if (waiting?.length === 0) this.#waiting.delete(key);
  }

  #grant(key: string, count: number) {
    const taken = this.#taken.of(key);
    const fits = taken === 0 || taken + count <= this.#inAll / this.#taken.keys;
    if (fits) this.#taken.add(key, count);
    return fits;
  }
}
