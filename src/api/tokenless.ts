import type { IncomingMessage } from "node:http";
import { MAX } from "../wire/bounds.ts";

/** Charged for even the smallest body, so that there are never many to search. */
const LEAST_BYTES = 16 * 1024;

/**
 * Bodies that are arriving without a token. Slack's cannot be told from a stranger's until they are whole, so to
 * refuse the newest would let a stranger shut Slack out. The largest is cut instead, and of equals the oldest.
 */
export class TokenlessBodies {
  readonly #sizes = new Map<IncomingMessage, number>();
  #total = 0;

  grow(body: IncomingMessage, bytes: number) {
    if (body.destroyed) return;
    const before = this.#sizes.get(body);
    if (before === undefined) body.once("close", () => this.forget(body));
    const size = Math.max(LEAST_BYTES, (before ?? 0) + bytes);
    this.#sizes.set(body, size);
    this.#total += size - (before ?? 0);
    while (this.#total > MAX.tokenlessBytes) {
      const [largest] = [...this.#sizes].reduce((most, each) => (each[1] > most[1] ? each : most));
      this.forget(largest);
      largest.destroy();
    }
  }

  forget(body: IncomingMessage) {
    this.#total -= this.#sizes.get(body) ?? 0;
    this.#sizes.delete(body);
  }
}
