import type { Logger } from "pino";
import { Agent } from "undici";
import { type Attempt, beginAttempt, endAttempt } from "../inbox/handoff.ts";
import type { Ledger, Slot } from "../inbox/ledger.ts";
import { Pump } from "../inbox/pump.ts";
import type { DeliveryRef } from "../store/deliveries.ts";
import type { Situation } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { MAX } from "../wire/bounds.ts";
import type { AddressGuard } from "./address-guard.ts";
import { sendWebhook } from "./webhook.ts";

interface Send {
  attempt: Attempt;
  situation: Situation;
}

/** Pushes deliveries to webhooks. */
export class Courier {
  readonly #store: Store;
  readonly #ledger: Ledger;
  readonly #log: Logger;
  readonly #dispatcher: Agent;
  readonly #timeoutMs?: number;
  readonly #pump: Pump;
  readonly #sending = new Map<number, number>();
  /** Agents with due deliveries that found no room. */
  readonly #backlogged = new Set<number>();

  constructor(store: Store, ledger: Ledger, guard: AddressGuard, log: Logger, timeoutMs?: number) {
    this.#store = store;
    this.#ledger = ledger;
    this.#log = log;
    this.#timeoutMs = timeoutMs;
    this.#dispatcher = new Agent({ allowH2: false, connect: guard.connector() });
    this.#pump = new Pump(() => this.#claimDue(), log);
  }

  /** Room is counted per agent, so that one's dead webhook ties up nobody else's deliveries. */
  reserve(agentId: number): Slot<Send> | undefined {
    const sending = this.#sending.get(agentId) ?? 0;
    if (this.#pump.stopped || sending >= MAX.sendsPerAgent) {
      this.#backlogged.add(agentId);
      return undefined;
    }
    this.#sending.set(agentId, sending + 1);
    return (send) => {
      if (send) this.#pump.track(this.#send(send));
      else this.#free(agentId);
    };
  }

  wakeIn(ms: number) {
    this.#pump.wakeIn(ms);
  }

  async stop() {
    await this.#pump.drain();
    await this.#dispatcher.destroy();
  }

  #free(agentId: number) {
    const sending = (this.#sending.get(agentId) ?? 1) - 1;
    if (sending > 0) this.#sending.set(agentId, sending);
    else this.#sending.delete(agentId);
    if (this.#backlogged.delete(agentId)) this.#pump.wake();
  }

  async #claimDue() {
    // One more than there is room for, so that a backlog shows.
    const due = await this.#store.deliveries.due(MAX.sendsPerAgent + 1);
    await Promise.all(due.map((delivery) => this.#claim(delivery)));
  }

  async #claim(delivery: DeliveryRef) {
    const slot = this.reserve(delivery.agentId);
    if (!slot) return;
    let send: Send | undefined;
    try {
      const done = await this.#ledger.onDelivery(delivery, (draft) => beginAttempt(draft, delivery.id));
      if (done?.result) send = { attempt: done.result, situation: done.situation };
    } finally {
      slot(send);
    }
  }

  async #send({ attempt, situation }: Send) {
    const ending = await sendWebhook(this.#dispatcher, attempt, this.#timeoutMs).finally(() =>
      this.#free(situation.agent.id),
    );
    const delivery = { id: attempt.body.id, itemId: situation.item?.id };
    if ("error" in ending) {
      this.#log.warn(
        { deliveryId: delivery.id, itemId: delivery.itemId, error: ending.error },
        "webhook failed",
      );
    }
    // What follows a failure depends on settings that may have changed meanwhile, so it reads them afresh.
    const known = ending.result === "acknowledged" ? situation : undefined;
    await this.#ledger.onDelivery(delivery, (draft) => endAttempt(draft, attempt, ending), known);
  }
}
