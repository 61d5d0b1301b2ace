import type { Logger } from "pino";
import { renderBulkProgress } from "../../blocks/review.ts";
import { answer } from "../inbox/answer.ts";
import { PATIENT_MS, UNIDENTIFIED } from "../inbox/directory.ts";
import type { PeopleService } from "../inbox/for-people.ts";
import { nonce } from "../inbox/ids.ts";
import { Pump } from "../inbox/pump.ts";
import { undo } from "../inbox/undo.ts";
import type { BulkAnswer } from "../store/bulk-answers.ts";
import type { Store } from "../store/store.ts";
import { Refusal } from "../wire/refusals.ts";
import type { Messages } from "./messages.ts";

const AT_ONCE = 128;

/** Carries out "answer all" and its Undo. Both may be run again after a crash: each names its round. */
export class BulkAnswers {
  readonly #store: Store;
  readonly #people: PeopleService;
  readonly #messages: Messages;
  readonly #pump: Pump;

  constructor(store: Store, people: PeopleService, messages: Messages, log: Logger) {
    this.#store = store;
    this.#people = people;
    this.#messages = messages;
    this.#pump = new Pump(async () => {
      for (const bulk of await store.bulkAnswers.claimDue(nonce())) this.#pump.track(this.#carryOut(bulk));
    }, log);
  }

  wake() {
    this.#pump.wake();
  }

  stop() {
    return this.#pump.drain();
  }

  async #carryOut(bulk: BulkAnswer) {
    let taken = 0;
    for (let from = 0; from < bulk.asks.length; from += AT_ONCE) {
      const outcomes = await Promise.all(
        bulk.asks.slice(from, from + AT_ONCE).map((ask) => this.#apply(bulk, ask)),
      );
      taken += outcomes.filter(Boolean).length;
      // Undo was pressed meanwhile.
      if (!(await this.#store.bulkAnswers.report(bulk, from + AT_ONCE >= bulk.asks.length)))
        return this.wake();
    }
    const channel = (await this.#store.digests.find(bulk.digestId))?.card.channel;
    if (channel) await this.#messages.whisper({ channel }, bulk.userId, summaryOf(bulk, taken));
  }

  async #apply({ userId, goal, reply }: BulkAnswer, [itemId, round]: BulkAnswer["asks"][number]) {
    const known = await this.#store.situations.ofItem(itemId);
    if (!known || !reply) return false;
    const { result } = await this.#people.act(
      userId,
      known,
      "modal",
      (draft, actor) =>
        goal === "undo"
          ? undo(draft, { actor, via: "modal", round })
          : answer(draft, { actor, via: "modal", saw: { round }, reply }),
      { withinMs: PATIENT_MS },
    );
    if (result === UNIDENTIFIED)
      throw new Error("Slack did not say who is answering; the lease will run out");
    return !(result instanceof Refusal);
  }
}

function summaryOf({ id, goal, asks }: BulkAnswer, taken: number) {
  const counts = `${taken.toLocaleString("en-US")} of ${asks.length.toLocaleString("en-US")}`;
  const allTaken = taken === asks.length;
  if (goal === "undo") {
    return renderBulkProgress(
      `Undid ${counts}.${allTaken ? "" : " The rest had no answer of yours, or their agents may have it already."}`,
    );
  }
  const rest = allTaken ? "" : " The rest had changed, were settled, or are not yours to answer.";
  return renderBulkProgress(`Answered ${counts}.${rest}`, taken > 0 ? id : undefined);
}
