import type { Args } from "./method.ts";

const POST_BURST = 3;

/**
 * Slack's documented rates as token buckets. Its burst sizes are unpublished: here a method may spend
 * a minute's calls at once, and a channel takes three posts at once.
 */
export class RateTiers {
  readonly #buckets = new Map<string, { tokens: number; at: number }>();

  /** Spends one call. Returns the seconds to wait where there is none to spend, else 0. */
  spend(method: string, perMinute: number, { channel }: Args): number {
    if (perMinute === Infinity) return 0;
    const wait = method === "chat.postMessage" ? this.#take(`post to ${String(channel)}`, 60, POST_BURST) : 0;
    return wait || this.#take(method, perMinute, perMinute);
  }

  #take(key: string, perMinute: number, burst: number): number {
    const now = Date.now();
    const { tokens: left, at } = this.#buckets.get(key) ?? { tokens: burst, at: now };
    const tokens = Math.min(burst, left + ((now - at) * perMinute) / 60_000);
    if (tokens < 1) return Math.ceil(((1 - tokens) * 60) / perMinute);
    this.#buckets.set(key, { tokens: tokens - 1, at: now });
    return 0;
  }
}
