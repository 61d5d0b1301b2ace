import type { FastifyReply } from "fastify";
import { Tally } from "../relay/tally.ts";
import { MAX } from "../wire/bounds.ts";
import { whenOver } from "./when-over.ts";

/** Short of the 15 s after which our own clients give up on a silent server. */
const LONGEST_HOLD_MS = 10_000;
/** However many other callers flood, each has at least this part of the rate. */
const LEAST_SHARE = 1 / 16;

/**
 * Holds back the refusals of a flood. Thousands of callers that try again the moment they are refused would
 * otherwise keep the process refusing, with no time for the requests that it took.
 */
export class RefusalPace {
  readonly #counts = new Tally();
  readonly #releases = new Set<() => void>();
  #isClosed = false;

  /** As long as those that are held would take to leave at the rate. Callers that wait for each then keep to it. */
  msFor(caller: string) {
    const ahead = Math.min(this.#counts.total, this.#counts.of(caller) / LEAST_SHARE);
    return Math.min(((ahead + 1) * 1000) / MAX.refusalsPerSecond, LONGEST_HOLD_MS);
  }

  hold(caller: string, reply: FastifyReply, send: () => void) {
    // Behind another answer on its connection, it is the unsent refusals that make Node stop reading requests.
    if (this.#isClosed || !reply.raw.socket) return send();
    const release = () => {
      if (!this.#releases.delete(release)) return;
      clearTimeout(timer);
      this.#counts.add(caller, -1);
      send();
    };
    const timer = setTimeout(release, this.msFor(caller));
    this.#counts.add(caller, 1);
    this.#releases.add(release);
    whenOver(reply, release);
  }

  /** Lets all go, and holds no more. */
  close() {
    this.#isClosed = true;
    for (const release of this.#releases) release();
  }
}
