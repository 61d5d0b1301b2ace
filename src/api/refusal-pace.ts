import type { FastifyReply } from "fastify";
import { MAX } from "../wire/bounds.ts";
import { whenOver } from "./when-over.ts";

/** Short of the 15 s after which our own clients give up on a silent server. */
const LONGEST_HOLD_MS = 10_000;

/**
 * Holds back the refusals of a flood. Thousands of callers that try again the moment they are refused would
 * otherwise keep the process refusing, with no time for the requests that it took.
 */
export class RefusalPace {
  readonly #held = new Set<() => void>();
  #dueAt = -Infinity;
  #isClosed = false;

  /** How long to hold the next refusal. */
  next(now: number) {
    const paced = Math.max(this.#dueAt, now - 1000) + 1000 / MAX.refusalsPerSecond;
    this.#dueAt = Math.min(paced, now + LONGEST_HOLD_MS);
    return Math.max(0, this.#dueAt - now);
  }

  hold(reply: FastifyReply, send: () => void) {
    const ms = this.#isClosed ? 0 : this.next(performance.now());
    // Behind another answer on its connection, it is the unsent refusals that make Node stop reading requests.
    if (ms === 0 || !reply.raw.socket) return send();
    const release = () => {
      clearTimeout(timer);
      if (this.#held.delete(release)) send();
    };
    const timer = setTimeout(release, ms);
    this.#held.add(release);
    whenOver(reply, release);
  }

  /** Lets all go, and holds no more. */
  close() {
    this.#isClosed = true;
    for (const release of this.#held) release();
  }
}
