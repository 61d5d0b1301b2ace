import type { Logger } from "pino";

/** Timers cannot reach further than 24 days, and the schedule's ticks find whatever is further off than this. */
export const TIMER_HORIZON_MS = 60_000;

/** Runs a worker's look for due rows when asked to, never twice at once, and tracks the jobs that it starts. */
export class Pump {
  readonly #look: () => Promise<void>;
  readonly #log: Logger;
  readonly #jobs = new Set<Promise<void>>();
  #timer?: NodeJS.Timeout;
  #timerAt = Infinity;
  #looking = false;
  #lookAgain = false;
  stopped = false;

  constructor(look: () => Promise<void>, log: Logger) {
    this.#look = look;
    this.#log = log;
  }

  /** Only the earliest time is kept. The next tick covers the others. */
  wakeIn(ms: number) {
    if (ms <= 0) return this.wake();
    const at = performance.now() + ms;
    if (this.stopped || ms > TIMER_HORIZON_MS || at >= this.#timerAt) return;
    clearTimeout(this.#timer);
    this.#timerAt = at;
    this.#timer = setTimeout(() => {
      this.#timerAt = Infinity;
      this.wake();
    }, ms + 1);
  }

  wake() {
    if (this.stopped) return;
    this.#lookAgain = this.#looking;
    if (this.#looking) return;
    this.#looking = true;
    this.track(
      this.#look().finally(() => {
        this.#looking = false;
        if (this.#lookAgain) this.wake();
      }),
    );
  }

  /** A job that fails leaves its row due or its lease to run out, so logging is all that is left to do. */
  track(job: Promise<unknown>) {
    const tracked: Promise<void> = job
      .then(undefined, (error: unknown) => this.#log.error({ err: error }, "background work failed"))
      .then(() => void this.#jobs.delete(tracked));
    this.#jobs.add(tracked);
  }

  /** Looks no more, and waits for what is under way. */
  async drain() {
    this.stopped = true;
    clearTimeout(this.#timer);
    while (this.#jobs.size > 0) await Promise.all(this.#jobs);
  }
}
