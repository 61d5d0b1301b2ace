import { MAX } from "../wire/bounds.ts";
import type { Delivery } from "../wire/delivery.ts";
import type { Item } from "../wire/item.ts";
import type { Post } from "../wire/post.ts";
import { Api, type CallOptions, everyItem, freshKey, paceWaits, type WaitOptions } from "./api.ts";
import { askAndWait, type AskingOptions } from "./ask.ts";
import { closeItem } from "./close.ts";
import { drainBeforeRead, drainSpool } from "./drain.ts";
import { sha256 } from "./files.ts";
import { type AnyResponse, type Outcome, outcomeOf } from "./outcome.ts";
import { type FileResult, isUnfinished, type Report } from "./report.ts";
import { type ClientSettings, clientSettings } from "./settings.ts";
import { postOrSpool, supersedeSpooled } from "./spool.ts";
import { httpTransport } from "./transport.ts";
import { withoutOutdated } from "./unposted.ts";

/** An item to post. Without a `key` it gets a fresh one, and so a card of its own. */
export type NewItem<Asked extends AnyResponse = AnyResponse> = Omit<Post, "key" | "response"> & {
  key?: string;
  response: Asked;
};

export interface InboxOptions extends Partial<ClientSettings> {
  /** Told what became of each offline file that a drain looked at. */
  onDrained?: (result: FileResult) => void;
}

type Call = Pick<CallOptions, "signal" | "retrySeconds">;
type Keyed = Call & { idempotencyKey?: string };

/** One agent's way to people. Settings that are not given come from `ASKWIRE_URL`, `ASKWIRE_TOKEN` and so on. */
export class Inbox {
  /** The routes one by one, for what the methods here do not cover. */
  readonly api: Api;
  readonly #settings: ClientSettings;
  readonly #onDrained: InboxOptions["onDrained"];
  #spoolWork: Promise<unknown> = Promise.resolve();
  #draining?: Promise<Report>;
  #mayHaveSpooled = true;
  /** What is left in the spool waits only for one of the session's open items to settle. */
  #awaitsRoom = false;

  constructor({ onDrained, ...given }: InboxOptions = {}) {
    this.#settings = clientSettings(process.env, given);
    this.#onDrained = onDrained;
    this.api = new Api(httpTransport(this.#settings));
    // Not at once, so that a program can begin by closing what it spooled last time.
    setImmediate(() => void this.#drain());
  }

  /** Posts, and waits for as long as it takes. Aborting takes the card back. It never spools. */
  async ask<const Asked extends AnyResponse>(
    item: NewItem<Asked>,
    options: Keyed & Pick<AskingOptions, "onPosted" | "onOpen" | "onRetry"> = {},
  ): Promise<Outcome<Asked>> {
    const post = this.#complete(item, "ask", options);
    await this.#drain(options.signal);
    const standing = await askAndWait(this.api, post, {
      ...options,
      onPosted: async (posted) => {
        await supersedeSpooled(this.#settings, posted);
        await options.onPosted?.(posted);
      },
    });
    return outcomeOf(standing);
  }

  /** Posts without waiting. With the server out of reach, the item is spooled. */
  async post(item: NewItem, options: Keyed = {}) {
    await this.#drain(options.signal);
    const kind = item.response?.type === "none" ? "notice" : "item";
    const result = await postOrSpool(this.api, this.#settings, this.#complete(item, kind, options), options);
    if (result.spooled) this.#mayHaveSpooled = true;
    return result;
  }

  /** Posts something that needs no answer. */
  notify(notice: string | Omit<NewItem, "response">, options?: Keyed) {
    const fields = typeof notice === "string" ? { title: notice } : notice;
    return this.post({ ...fields, response: { type: "none" } }, options);
  }

  /** Waits on an item as it was posted or read. Aborting leaves the card as it is. */
  async wait(
    { id, revision, postedRevision = revision }: Pick<Item, "id" | "revision"> & { postedRevision?: number },
    options: Omit<WaitOptions, "seconds"> = {},
  ): Promise<Outcome> {
    return outcomeOf(await this.api.waitForOutcome(id, postedRevision, options));
  }

  /** Takes an item back, by id or key, also if it is still in the spool. */
  close(idOrKey: string, reason: string, options?: Call & { session?: string; revision?: number }) {
    return this.#inTurn(() => closeItem(this.api, this.#settings, idOrKey, { ...options, reason }));
  }

  /** Writes Markdown in the card's thread. */
  comment(id: string, text: string, options?: Call) {
    return this.api.comment(id, text, options);
  }

  /** Every open item of the session, then the latest settled ones; but none whose key has a later post in a file. */
  async list({ session = this.#settings.session, ...call }: Call & { session?: string } = {}) {
    await drainBeforeRead(this.api, () => this.#drain(call.signal), call);
    const items = await everyItem((page) => this.api.items({ session, page }, call));
    return withoutOutdated(this.#settings, items).items;
  }

  /**
   * The session's mailbox, through outages, until the signal ends it. A delivery is acknowledged when the loop asks
   * for the next, so one whose handling threw, or left the loop, comes again.
   */
  async *deliveries({
    session = this.#settings.session,
    signal,
  }: { session?: string; signal?: AbortSignal } = {}): AsyncGenerator<Delivery, void> {
    const call = { signal, retrySeconds: Infinity };
    try {
      for (;;) {
        await this.#drain(signal);
        const asked = performance.now();
        // Comes back soon while there is more to drain: the awaited answer may be to a spooled ask.
        const deliveries = await this.api.deliveries(
          { session, wait: this.#mayHaveSpooled && !this.#awaitsRoom ? 1 : MAX.waitSeconds },
          call,
        );
        for (const delivery of deliveries) {
          // One of a newer type has the same id, session and text, and falls through a switch on the type.
          yield delivery as Delivery;
          // Handled, so acknowledged even where the handler has just aborted.
          await this.api.ack(delivery.id).catch(() => this.api.ack(delivery.id, call));
          signal?.throwIfAborted();
        }
        if (deliveries.length === 0) await paceWaits(asked, signal);
      }
    } catch (error) {
      if (!signal?.aborted) throw error;
    }
  }

  #complete({ key, session = this.#settings.session, ...fields }: NewItem, kind: string, call: Keyed) {
    // A program that repeats an idempotency key after a restart must send the same body with it.
    key ??= call.idempotencyKey ? `once-${sha256(call.idempotencyKey).slice(0, 24)}` : freshKey(kind);
    // Only `readonly` tells the two types apart.
    return { key, session, ...fields } as Post;
  }

  /** Calls that come together share one drain, so that an outage costs them one timeout between them. */
  async #drain(signal?: AbortSignal) {
    signal?.throwIfAborted();
    if (this.#mayHaveSpooled && !this.#draining) {
      this.#draining = this.#inTurn(async () => {
        this.#mayHaveSpooled = false;
        const report = await drainSpool(this.api, this.#settings);
        if (isUnfinished(report)) this.#mayHaveSpooled = true;
        this.#awaitsRoom = isUnfinished(report) && !report.stopped;
        this.#draining = undefined;
        for (const result of report.files) this.#onDrained?.(result);
        return report;
      });
    }
    const draining = this.#draining;
    if (!draining || !signal) return draining;
    return new Promise<Report>((resolve, reject) => {
      const onAbort = () => reject(signal.reason);
      signal.addEventListener("abort", onAbort);
      void draining.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
    });
  }

  #inTurn<Result>(work: () => Promise<Result>) {
    const done = this.#spoolWork.then(work);
    this.#spoolWork = done.catch(() => undefined);
    return done;
  }
}
