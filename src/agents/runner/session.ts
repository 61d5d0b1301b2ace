import type { Api } from "../../client/api.ts";
import { AskwireError } from "../../client/errors.ts";
import { pause } from "../../client/retry.ts";
import type { DeliveryAsRead } from "../../wire/delivery.ts";
import { isForModel } from "../prompts/answers.ts";
import { Mailbox } from "./mailbox.ts";
import { Prompts } from "./prompts.ts";
import type { Records, SessionRecord } from "./records.ts";
import { Gone, messageOf, type Runtime, Unavailable } from "./runtime.ts";
import { Seat } from "./seat.ts";
import type { Slot, Slots } from "./slots.ts";
import { briefingFor, isOfType, messageFor } from "./wording.ts";

/** How soon a Stop is seen while a message is held up. */
const LOOK_MS = 500;
const FIRST_RETRY_MS = 200;
const LONGEST_RETRY_MS = 15_000;
const MAX_FAILURES = 3;

export interface Surroundings {
  /** Retries for ever. */
  api: Api;
  runtime: Runtime;
  records: Records;
  slots: Slots;
  idleSeconds: number;
  promptSeconds: number;
  signal: AbortSignal;
  log: (line: string) => void;
}

/** How a session came to its end. With neither, Askwire has ended it already. */
type Ending = { gone?: string; failed?: string };

/** One claimed session, from its start to its end. */
export class Session {
  readonly #record: SessionRecord;
  readonly #around: Surroundings;
  readonly #mailbox: Mailbox;
  readonly #prompts: Prompts;
  readonly #seat: Seat;
  readonly #over = new AbortController();
  #trouble?: { error: unknown };
  #failures = 0;
  #outages = 0;
  #isForgotten = false;

  constructor(record: SessionRecord, around: Surroundings) {
    this.#record = record;
    this.#around = around;
    this.#mailbox = new Mailbox(around.api, record.session, around.signal);
    const save = () => {
      // A card that is taken back late must not bring the record back.
      if (!this.#isForgotten) around.records.save(record);
    };
    this.#prompts = new Prompts(record, { ...around, save, log: (line) => this.#log(line) });
    this.#seat = new Seat(record, {
      ...around,
      save,
      prompts: this.#prompts,
      say: (text, key) => this.#mailbox.say(text, key),
      onIdle: () => void (this.#failures = this.#outages = 0),
      onLost: (error) => this.#lose(error),
    });
  }

  /** Resolves when the session has ended. If the runner stops first, it rejects and can be served again later. */
  async serve(claimed?: { start: DeliveryAsRead; slot: Slot }) {
    if (claimed) this.#seat.take(claimed.slot);
    const ending = await this.#relay(claimed?.start).finally(() => {
      this.#over.abort();
      return this.#seat.leave();
    });
    await this.#end(ending);
  }

  async #relay(start?: DeliveryAsRead): Promise<Ending> {
    if (!start && (await this.#mailbox.hasEnded())) return {};
    let step: Promise<void> | undefined;
    for (let mail = start ? [start] : await this.#mailbox.read(); ;) {
      if (mail.some(({ type }) => type === "session.stop")) return {};
      if (this.#trouble && !step) {
        const ending = await this.#recover(this.#trouble.error);
        if (ending) return ending;
      } else {
        const next = mail.find(({ id }) => id !== this.#mailbox.lastAcknowledged);
        if (!step && (next || (this.#record.working && !this.#seat.isOpen))) {
          step = this.#advance(next)
            .catch((error: unknown) => this.#lose(error))
            .finally(() => (step = undefined));
        }
        if (!step) {
          // The mail that it took a slot for has been read some other way.
          if (!this.#seat.isOpen) void this.#seat.leave();
          const arrived = await this.#mailbox.awaitMail();
          if (!arrived) return {};
          mail = arrived;
          continue;
        }
        await Promise.race([step, pause(LOOK_MS)]);
      }
      mail = await this.#mailbox.read();
    }
  }

  async #advance(delivery?: DeliveryAsRead) {
    const { slots } = this.#around;
    const { signal } = this.#over;
    if (!delivery || isForModel(delivery)) {
      if (!this.#seat.isTaken) {
        const hadToWait = !slots.hasRoom;
        this.#seat.take(await slots.take(signal));
        // It may have been stopped meanwhile, which the next look at the mailbox shows.
        if (hadToWait) return;
      }
      if (delivery && isOfType(delivery, "session.start")) this.#record.briefing = briefingFor(delivery.data);
      const outcome = await this.#seat.hand(delivery && messageFor(delivery), signal);
      if (outcome && delivery) {
        if (delivery.type === "session.start") throw new Error(outcome.refused);
        await this.#mailbox.say(`The agent did not get that message. ${outcome.refused}`, delivery.id);
      }
    }
    if (delivery) await this.#mailbox.acknowledge(delivery.id);
  }

  #lose(error: unknown) {
    this.#trouble ??= { error };
    void this.#seat.leave();
    this.#mailbox.wake();
  }

  async #recover(error: unknown): Promise<Ending | undefined> {
    this.#trouble = undefined;
    this.#around.signal.throwIfAborted();
    const why = messageOf(error);
    if (error instanceof Gone) return { gone: why };
    // A revoked token is no fault of this session.
    if (error instanceof AskwireError && error.status === 401) throw error;
    this.#log(why);
    const tries = error instanceof Unavailable ? ++this.#outages : ++this.#failures;
    if (this.#failures >= MAX_FAILURES) return { failed: why };
    if (error instanceof Unavailable && tries === MAX_FAILURES)
      await this.#mention(`${why} The runner keeps trying.`, `outage ${this.#mailbox.lastAcknowledged}`);
    await pause(Math.min(FIRST_RETRY_MS * 2 ** (tries - 1), LONGEST_RETRY_MS), this.#around.signal);
    return undefined;
  }

  /** The record goes last, so that a crash at any step leads back here. */
  async #end({ gone, failed }: Ending) {
    const { runtime, records, signal } = this.#around;
    const { session, state } = this.#record;
    for (let delayMs = FIRST_RETRY_MS; ; delayMs = Math.min(delayMs * 2, LONGEST_RETRY_MS)) {
      const error = await runtime.end(session, state).catch((failure: unknown) => failure);
      if (error) this.#log(messageOf(error));
      if (!(error instanceof Unavailable)) break;
      await pause(delayMs, signal);
    }
    await this.#prompts.withdrawAll("The session has ended.");
    if (gone) await this.#mention(gone, "gone");
    await this.#mailbox.reportEnd(failed);
    this.#isForgotten = true;
    records.remove(this.#record);
    this.#log(failed ? "Failed." : `Ended. ${gone ?? ""}`);
  }

  /** The runner's own words, which nothing depends on. */
  #mention(text: string, key: string) {
    return this.#mailbox.say(text, key).catch((error: unknown) => this.#log(messageOf(error)));
  }

  #log(line: string) {
    this.#around.log(`${this.#record.session}: ${line}`.trim());
  }
}
