import { newId, nonce } from "../inbox/ids.ts";
import type { NextInLane } from "../store/cards.ts";
import { type CardRecord, PRIORITY } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { Budget } from "./budget.ts";

/** Long enough for a claimed card to spend its call, short enough that a slow call holds up nobody. */
const TURN_MS = 250;
const REMEMBERED_TURNS = 200;

const FIRST_REST_MS = 1000;
const LONGEST_REST_MS = 6000;

/** Most recent last. */
function noteTurn(turns: number[], id: number | null) {
  return id === null ? turns : [...turns.filter((each) => each !== id), id].slice(-REMEMBERED_TURNS);
}

/**
 * Decides which cards get Slack's scarce calls. Each channel's posts form one lane and all edits another. A lane
 * goes by priority, then to the inbox and the agent that have waited longest for a turn, then by age.
 */
export class Pacer {
  readonly #store: Store;
  readonly #budget: Budget;
  readonly #busy = new Map<string | null, { cardId: string; until: number }>();
  #inboxTurns: number[] = [];
  #agentTurns: number[] = [];

  constructor(store: Store, budget: Budget) {
    this.#store = store;
    this.#budget = budget;
  }

  /** Leases the cards whose turn it is, and says when it is worth looking again. */
  async claim(room: number) {
    let againInMs = (await this.#store.digests.rollUpFloods(() => newId("crd"))) ? 0 : Infinity;
    const cards: CardRecord[] = [];
    for (const next of await this.#store.cards.nextInLanes(this.#inboxTurns, this.#agentTurns)) {
      const waitMs = await this.#waitFor(next);
      if (waitMs > 0) againInMs = Math.min(againInMs, waitMs);
      if (waitMs > 0 || cards.length >= room) continue;
      cards.push(...(await this.#store.cards.claimDue(nonce(), 1, next.id)));
      this.#busy.set(next.channel, { cardId: next.id, until: performance.now() + TURN_MS });
      this.#inboxTurns = noteTurn(this.#inboxTurns, next.inboxId);
      this.#agentTurns = noteTurn(this.#agentTurns, next.agentId);
      againInMs = Math.min(againInMs, TURN_MS);
    }
    return { cards, againInMs };
  }

  endTurn(cardId: string) {
    for (const [lane, turn] of this.#busy) if (turn.cardId === cardId) this.#busy.delete(lane);
  }

  async #waitFor({ channel, priority }: NextInLane) {
    const busyMs = (this.#busy.get(channel)?.until ?? 0) - performance.now();
    return busyMs > 0
      ? busyMs
      : this.#budget.peek(channel ? "chat.postMessage" : "chat.update", priority, channel);
  }
}

/** How much longer a card rests before its next edit. A person's own click does not wait. */
export function restLeft({ shown, ts, priority }: CardRecord) {
  if (!shown?.rest || !ts || priority === PRIORITY.click) return 0;
  return Math.min(shown.rest.until - Date.now(), shown.rest.ms);
}

/** Each edit that follows hard on the last doubles the rest, so a run of changes costs only a few. */
export function nextRest({ shown, priority }: CardRecord) {
  const last = shown?.rest;
  const isRun = last && priority !== PRIORITY.click && Date.now() < last.until + last.ms;
  const ms = isRun ? Math.min(last.ms * 2, LONGEST_REST_MS) : FIRST_REST_MS;
  return { until: Date.now() + ms, ms };
}
