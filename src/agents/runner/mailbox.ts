import { type Api, paceWaits } from "../../client/api.ts";
import { isRefused } from "../../client/errors.ts";
import { MAX } from "../../wire/bounds.ts";
import { Gone } from "./runtime.ts";
import { piecesOf } from "./wording.ts";

const unlessNotFound = (error: unknown) =>
  isRefused(error, "not_found") ? undefined : Promise.reject(error);

/**
 * One session's dealings with Askwire. Each session reads its own mailbox: a shared one would return at once for as
 * long as any session's mail was held up, and could fill with it.
 */
export class Mailbox {
  readonly #api: Api;
  readonly #session: string;
  readonly #signal: AbortSignal;
  #waiting = new AbortController();
  /** A read that was under way at the time may still show it. */
  lastAcknowledged?: string;

  constructor(api: Api, session: string, signal: AbortSignal) {
    this.#api = api;
    this.#session = session;
    this.#signal = signal;
  }

  read(wait?: number, signal = this.#signal) {
    return this.#api.deliveries({ session: this.#session, wait }, { signal });
  }

  /** Undefined if the session has ended without a Stop, which no delivery announces. */
  async awaitMail() {
    this.#waiting = new AbortController();
    this.#signal.throwIfAborted();
    const signal = AbortSignal.any([this.#waiting.signal, this.#signal]);
    const asked = performance.now();
    try {
      const mail = await this.read(MAX.waitSeconds, signal);
      if (mail.length > 0) return mail;
      await paceWaits(asked, signal);
      return (await this.hasEnded()) ? undefined : [];
    } catch (error) {
      if (!signal.aborted) throw error;
      return [];
    }
  }

  /** Cuts `awaitMail` short. */
  wake() {
    this.#waiting.abort();
  }

  async acknowledge(id: string) {
    // A delivery is deleted with its inbox.
    await this.#api.ack(id, { signal: this.#signal }).catch(unlessNotFound);
    this.lastAcknowledged = id;
  }

  async hasEnded() {
    const session = await this.#api.session(this.#session, { signal: this.#signal }).catch(unlessNotFound);
    return session?.state !== "running";
  }

  async say(text: string, key: string) {
    try {
      for (const [part, piece] of (await piecesOf(text)).entries()) {
        const idempotencyKey = `${encodeURIComponent(key)}.${part}`;
        await this.#api.sendMessage(this.#session, piece, { idempotencyKey, signal: this.#signal });
      }
    } catch (error) {
      // Its inbox is gone or was taken from the agent, so nobody can follow the session any more.
      throw isRefused(error, "not_started", "not_found") ? new Gone(error.detail) : error;
    }
  }

  /** A session that a person has stopped is left as it is. */
  async reportEnd(failure?: string) {
    const options = { signal: this.#signal };
    if (!(await this.hasEnded())) {
      const [error] = await piecesOf(failure ?? "", MAX.reason);
      if (failure === undefined) await this.#api.endSession(this.#session, options);
      else await this.#api.updateSession(this.#session, { state: "failed", error }, options);
    }
    // All that an ended session's mailbox shows is its Stop.
    for (const { id } of await this.read()) await this.acknowledge(id);
  }
}
