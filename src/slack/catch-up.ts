import { Pump } from "../inbox/pump.ts";
import type { Bot } from "./bot.ts";
import { failureOf } from "./failures.ts";
import { onThreadMessage } from "./threads.ts";

/** With more open cards than this in a channel, its history is the cheaper way to find those with replies. */
const FEW_THREADS = 10;
const RETRY_MS = 5000;

/** Slack gives up on an event after a few minutes, so after an outage the open threads are read again. */
export class CatchUp {
  readonly #bot: Bot;
  readonly #pump: Pump;
  /** What is left of the pass under way, so that a 429 does not send it back to the start. */
  #unread: { channel: string; ts: string }[] = [];
  #wanted = false;

  constructor(bot: Bot) {
    this.#bot = bot;
    this.#pump = new Pump(() => this.#read(), bot.log);
  }

  soon(inMs = 0) {
    this.#wanted = true;
    this.#pump.wakeIn(inMs);
  }

  stop() {
    return this.#pump.drain();
  }

  async #read() {
    try {
      while (!this.#pump.stopped) {
        const thread = this.#unread.at(-1);
        if (thread) {
          await skippingGone(this.#readThread(thread));
          this.#unread.pop();
        } else if (this.#wanted) {
          this.#unread = (await this.#threadsToRead()).reverse();
          this.#wanted = false;
        } else return;
      }
    } catch (error) {
      this.#bot.log.warn({ err: error }, "catching up on threads was interrupted, and will go on");
      this.#pump.wakeIn(Math.min(failureOf(error)?.retryAfterMs ?? RETRY_MS, 60_000));
    }
  }

  async #readThread({ channel, ts }: { channel: string; ts: string }) {
    for await (const message of this.#bot.messages.read({ channel, thread: ts })) {
      await onThreadMessage(this.#bot, channel, message, true);
    }
  }

  async #threadsToRead() {
    const open = await this.#bot.store.cards.openThreads();
    const quiet = new Set<string>();
    for (const channel of new Set(open.map((thread) => thread.channel))) {
      const stamps = open.filter((thread) => thread.channel === channel).map(({ ts }) => ts);
      if (stamps.length <= FEW_THREADS) continue;
      const findQuiet = async () => {
        for await (const { ts, reply_count: replies } of this.#bot.messages.read(
          { channel },
          stamps.sort()[0],
        )) {
          if (!replies) quiet.add(`${channel} ${ts}`);
        }
      };
      await skippingGone(findQuiet());
    }
    return open.filter(({ channel, ts }) => !quiet.has(`${channel} ${ts}`));
  }
}

async function skippingGone(reading: Promise<void>) {
  try {
    await reading;
  } catch (error) {
    const failure = failureOf(error);
    const isGone = failure?.kind === "destination" || failure?.kind === "message-gone";
    if (!isGone && failure?.code !== "missing_scope") throw error;
  }
}
