import type { Logger } from "pino";
import type { Ledger } from "../inbox/ledger.ts";
import { Pump, TIMER_HORIZON_MS } from "../inbox/pump.ts";
import { nextDueAt } from "../inbox/standing.ts";
import type { Store } from "../store/store.ts";

const DUE_PER_LOOK = 256;

/** Ends holds and meets deadlines. A timer makes it punctual; `sweep` makes it certain. */
export class Alarms {
  readonly #store: Store;
  readonly #ledger: Ledger;
  readonly #pump: Pump;
  readonly #timers = new Map<string, NodeJS.Timeout>();

  constructor(store: Store, ledger: Ledger, log: Logger) {
    this.#store = store;
    this.#ledger = ledger;
    this.#pump = new Pump(() => this.#ringDue(), log);
  }

  set(itemId: string, inMs?: number) {
    clearTimeout(this.#timers.get(itemId));
    this.#timers.delete(itemId);
    if (inMs === undefined || inMs > TIMER_HORIZON_MS || this.#pump.stopped) return;
    const ring = () => {
      this.#timers.delete(itemId);
      this.#pump.track(this.#ring(itemId));
    };
    this.#timers.set(itemId, setTimeout(ring, inMs + 1));
  }

  sweep() {
    this.#pump.wake();
  }

  async stop() {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    await this.#pump.drain();
  }

  /** Every transition first catches up with the clock, so one that does nothing else is enough. */
  async #ring(itemId: string) {
    const done = await this.#ledger.onItem(itemId, (draft) => {
      const dueAt = nextDueAt(draft.item.state);
      return dueAt === undefined ? undefined : dueAt - draft.now;
    });
    // The database's clock may be a little behind ours.
    this.set(itemId, done?.result);
  }

  async #ringDue() {
    const due = await this.#store.listings.dueItems(DUE_PER_LOOK);
    await Promise.all(due.map((id) => this.#ring(id)));
    if (due.length === DUE_PER_LOOK) this.#pump.wake();
  }
}
