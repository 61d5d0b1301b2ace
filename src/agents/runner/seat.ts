import type { SessionRecord } from "./records.ts";
import type { Conversation, Host, Message, Runtime } from "./runtime.ts";
import type { Slot } from "./slots.ts";

interface Setting extends Pick<Host<object>, "say" | "prompts"> {
  runtime: Runtime;
  idleSeconds: number;
  save: () => void;
  onIdle: () => void;
  onLost: (error: unknown) => void;
}

/** A session's hold on a slot, and the conversation in it. An idle session gives up both. */
export class Seat {
  readonly #record: SessionRecord;
  readonly #setting: Setting;
  #slot?: Slot;
  #conversation?: Conversation;
  #closing: Promise<unknown> = Promise.resolve();
  #isHanding = false;
  #restTimer?: NodeJS.Timeout;

  constructor(record: SessionRecord, setting: Setting) {
    this.#record = record;
    this.#setting = setting;
  }

  get isTaken() {
    return this.#slot !== undefined;
  }

  get isOpen() {
    return this.#conversation !== undefined;
  }

  take(slot: Slot) {
    this.#slot = slot;
  }

  /** Without a message, only carries on with a turn that was cut off. The seat must be taken. */
  async hand(message: Message | undefined, signal: AbortSignal) {
    this.#isHanding = true;
    this.#offerIfIdle();
    try {
      // Two processes must never write one conversation.
      await this.#closing;
      signal.throwIfAborted();
      if (!this.#slot) throw new Error("The conversation broke before it had the message.");
      this.#conversation ??= this.#open();
      return message && (await this.#conversation.deliver(message));
    } finally {
      this.#isHanding = false;
      this.#offerIfIdle();
    }
  }

  /** The slot is free at once. The promise is kept when the conversation has closed. */
  leave() {
    const [conversation, slot] = [this.#conversation, this.#slot];
    this.#conversation = this.#slot = undefined;
    clearTimeout(this.#restTimer);
    this.#setting.prompts.leave();
    if (conversation) this.#closing = conversation.close();
    slot?.release();
    return this.#closing;
  }

  #open() {
    const record = this.#record;
    const { runtime, say, prompts, save, onIdle, onLost } = this.#setting;
    const conversation = runtime.open({
      session: record.session,
      briefing: record.briefing,
      state: record.state,
      wasWorking: record.working,
      say,
      prompts,
      save: ({ working }) => {
        if (record.working && !working) onIdle();
        record.working = working;
        save();
        this.#offerIfIdle();
      },
      lost: (error) => {
        if (this.#conversation === conversation) onLost(error);
      },
    });
    return conversation;
  }

  #offerIfIdle() {
    clearTimeout(this.#restTimer);
    const isIdle = this.isOpen && !this.#record.working && !this.#isHanding;
    const rest = () => void this.leave();
    if (isIdle) this.#restTimer = setTimeout(rest, this.#setting.idleSeconds * 1000);
    this.#slot?.offer(isIdle ? rest : undefined);
  }
}
