/** A count for each key, which forgets a key that is back at nothing. */
export class Tally {
  readonly #counts = new Map<string, number>();
  total = 0;

  /** How many keys have a count. */
  get keys() {
    return this.#counts.size;
  }

  of(key: string) {
    return this.#counts.get(key) ?? 0;
  }

  add(key: string, amount: number) {
    const count = this.of(key) + amount;
    if (count > 0) this.#counts.set(key, count);
    else this.#counts.delete(key);
    this.total += amount;
  }
}
