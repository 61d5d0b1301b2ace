import type { Logger } from "pino";
import type { Allowances } from "../inbox/allowances.ts";
import { Pump } from "../inbox/pump.ts";
import type { Store } from "../store/store.ts";

/** Between batches, so that pruning a long history leaves the database mostly to live work. */
const BREATHER_MS = 50;

/** Chores that nobody waits for. */
export class Housekeeping {
  readonly #store: Store;
  readonly #allowances: Allowances;
  readonly #pump: Pump;

  constructor(store: Store, allowances: Allowances, log: Logger) {
    this.#store = store;
    this.#allowances = allowances;
    this.#pump = new Pump(async () => {
      if (await store.retention.pruneItems()) this.#pump.wakeIn(BREATHER_MS);
    }, log);
  }

  run() {
    this.#pump.wake();
    this.#pump.track(this.#allowances.countSessions());
    this.#pump.track(this.#store.bulkAnswers.forgetOld());
    this.#pump.track(this.#store.retention.pruneFiles());
    this.#pump.track(this.#store.retention.pruneFarewells());
  }

  stop() {
    return this.#pump.drain();
  }
}
