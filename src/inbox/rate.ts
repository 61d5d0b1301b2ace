import { LRUCache } from "lru-cache";

/** Token buckets that hold a minute's allowance. They count within this process only. */
export class RateLimits {
  readonly #buckets = new LRUCache<string, { tokens: number; at: number }>({ max: 10_000 });

  /** Takes one from the bucket, or gives the seconds until there is one to take. */
  take(key: string, perMinute: number): number | undefined {
    const now = performance.now();
    const bucket = this.#buckets.get(key) ?? { tokens: perMinute, at: now };
    bucket.tokens = Math.min(perMinute, bucket.tokens + ((now - bucket.at) * perMinute) / 60_000);
    bucket.at = now;
    this.#buckets.set(key, bucket);
    if (bucket.tokens < 1) return Math.ceil(((1 - bucket.tokens) * 60) / perMinute);
    bucket.tokens -= 1;
    return undefined;
  }
}
