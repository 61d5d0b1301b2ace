import type { Api } from "../../client/api.ts";
import { sha256 } from "../../client/files.ts";
import type { Answer } from "../../wire/item.ts";
import { askOwner, takeBack } from "../prompts/ask-owner.ts";
import type { Card } from "../prompts/cards.ts";
import type { SessionRecord } from "./records.ts";
import { messageOf } from "./runtime.ts";

interface Setting {
  api: Api;
  promptSeconds: number;
  save: () => void;
  log: (line: string) => void;
}

/** A session's permission prompts and questions, by the runtime's own ids. */
export class Prompts {
  readonly #record: SessionRecord;
  readonly #setting: Setting;
  readonly #asking = new Map<string, { stop: AbortController; over: Promise<unknown> }>();

  constructor(record: SessionRecord, setting: Setting) {
    this.#record = record;
    this.#setting = setting;
  }

  /** Those not yet settled or withdrawn, from before a restart too. */
  get ids() {
    return Object.keys(this.#record.prompts);
  }

  /**
   * Gives the starter's answers, or why there will be none; or nothing, if the prompt was withdrawn or left.
   * Asking again under the same id finds the same cards.
   */
  async ask(id: string, cards: Card[]): Promise<Answer[] | { unanswered: string } | undefined> {
    const { api, promptSeconds, save } = this.#setting;
    this.#record.prompts[id] = cards.length;
    save();
    const stop = new AbortController();
    const prompt = { session: this.#record.session, id: this.#cardId(id), cards };
    const answers = askOwner(api, prompt, { signal: stop.signal, expiresInSeconds: promptSeconds });
    this.#asking.set(id, { stop, over: answers.catch(() => undefined) });
    try {
      const given = await answers;
      return stop.signal.aborted ? undefined : given;
    } catch (error) {
      if (stop.signal.aborted) return undefined;
      await this.withdraw(id, "The agent has stopped waiting.");
      return { unanswered: messageOf(error) };
    }
  }

  /** The runtime has the answer. */
  settle(id: string) {
    this.#asking.delete(id);
    delete this.#record.prompts[id];
    this.#setting.save();
  }

  /** Stops waiting, and leaves the cards open for a runtime that will ask again. */
  leave() {
    for (const { stop } of this.#asking.values()) stop.abort();
  }

  /** Makes the cards say that they decide nothing, also where somebody has just answered. Never rejects. */
  async withdraw(id: string, reason: string) {
    const { api, log } = this.#setting;
    const asking = this.#asking.get(id);
    asking?.stop.abort();
    // A card that is still being posted would be missed.
    await asking?.over;
    try {
      await takeBack(api, this.#record.session, this.#cardId(id), this.#record.prompts[id] ?? 0, reason);
      this.settle(id);
    } catch (error) {
      log(`A card could not be taken back: ${messageOf(error)}`);
    }
  }

  async withdrawAll(reason: string) {
    await Promise.all(this.ids.map((id) => this.withdraw(id, reason)));
  }

  #cardId(id: string) {
    return sha256(`${this.#record.session} ${id}`).slice(0, 24);
  }
}
