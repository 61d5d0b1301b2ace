import { type Signals, TOPIC } from "../store/signals.ts";
import { MAX } from "../wire/bounds.ts";
import { Refusal, tooMuch } from "../wire/refusals.ts";
import { Tally } from "./tally.ts";

/** Whoever is waiting. */
export interface Waiter {
  /** Names the token, for counting its waits. */
  id: string;
  seconds: number;
  /** Why the token no longer works, if it does not. */
  recheck(): Promise<Refusal | undefined>;
  /** Calls back if the caller hangs up. */
  onGone(callback: () => void): void;
  /** Its request's part of the server's load. */
  ticket: { stepAside(): void; reserve(bytes: number): Refusal | undefined };
}

/** A look that found nothing to answer with, and what things looked like. */
export class NotYet {
  readonly seen: unknown;

  constructor(seen: unknown) {
    this.seen = seen;
  }
}

export interface Watch<Found> {
  topic: string;
  /** On the last look it must answer with things as they stand. */
  look(isLast: boolean): Promise<Found | NotYet>;
  /** Gives what `seen` would be now. A sweep makes one probe per key, and sends them together. */
  probe(): Promise<unknown>;
  probeKey?: string;
}

interface Parked {
  waiter: Waiter;
  watch: Watch<unknown>;
  seen?: unknown;
  wake: () => void;
}

export const HUNG_UP = new Refusal("request_timeout", "The caller hung up.");
const TOKEN_FULL = tooMuch(
  `This token already has ${MAX.waitsPerToken} waits open. Wait on its mailbox instead.`,
);
const SERVER_FULL = tooMuch(`This server already has ${MAX.waitsInAll} waits open. Try again shortly.`);

/** Long polls. A parked wait is a timer and a listener: it holds no connection and makes no query of its own. */
export class Waits {
  readonly #signals: Signals;
  readonly #parked = new Set<Parked>();
  readonly #perToken = new Tally();
  #closing = false;

  constructor(signals: Signals) {
    this.#signals = signals;
    // A sweep that fails here is made again by the schedule.
    signals.on(TOPIC.access, () => queueMicrotask(() => void this.sweep().catch(() => {})));
  }

  get count() {
    return this.#parked.size;
  }

  async hold<Found>(waiter: Waiter, watch: Watch<Found>): Promise<Found | Refusal> {
    if (waiter.seconds > 0 && this.#perToken.of(waiter.id) >= MAX.waitsPerToken) return TOKEN_FULL;
    if (waiter.seconds > 0 && this.count >= MAX.waitsInAll) return SERVER_FULL;
    const state = { woken: false, timeUp: waiter.seconds === 0, gone: false, resume: () => {} };
    const wake = () => {
      state.woken = true;
      state.resume();
    };
    const parked: Parked = { waiter, watch, wake };
    const timer = setTimeout(() => {
      state.timeUp = true;
      wake();
    }, waiter.seconds * 1000);
    waiter.onGone(() => {
      state.gone = true;
      wake();
    });
    // Before the first look, so that nothing can happen unheard in between.
    this.#signals.on(watch.topic, wake);
    this.#parked.add(parked);
    this.#perToken.add(waiter.id, 1);
    try {
      for (;;) {
        state.woken = false;
        const found = await watch.look(state.timeUp || this.#closing);
        if (!(found instanceof NotYet)) return found;
        parked.seen = found.seen;
        waiter.ticket.stepAside();
        if (!state.woken) await new Promise<void>((resolve) => (state.resume = resolve));
        // A look would count as showing the answer to an agent that is no longer there.
        const refusal = state.gone ? HUNG_UP : await waiter.recheck();
        if (refusal) return refusal;
      }
    } finally {
      clearTimeout(timer);
      this.#signals.off(watch.topic, wake);
      this.#parked.delete(parked);
      this.#perToken.add(waiter.id, -1);
    }
  }

  /** Finds the waits whose signal was lost, or whose token has been revoked. */
  async sweep() {
    const probes = new Map<string, Promise<unknown>>();
    await Promise.all(
      [...this.#parked].map(async (parked) => {
        const { watch, waiter } = parked;
        const key = watch.probeKey ?? watch.topic;
        const probe = probes.getOrInsertComputed(key, () => watch.probe());
        const [now, refusal] = await Promise.all([probe, waiter.recheck()]);
        if (refusal || now !== parked.seen) parked.wake();
      }),
    );
  }

  /** Answers every wait with things as they stand, and parks no more. */
  close() {
    this.#closing = true;
    for (const parked of this.#parked) parked.wake();
  }
}
