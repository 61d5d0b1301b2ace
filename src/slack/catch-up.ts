import { Pump } from "../inbox/pump.ts";
import type { Bot } from "./bot.ts";
import { failureOf } from "./failures.ts";
import { onThreadMessage } from "./threads.ts";

/** With more open cards than this in a channel, its history is the cheaper way to find those with new replies. */
const FEW_THREADS = 10;
const FIRST_RETRY_MS = 250;
/** A thread that fails this often, over about two minutes, is left for the next pass. */
const MAX_FAILURES = 9;
const RETRY_MS = 5000;

interface Thread {
  channel: string;
  ts: string;
  failures: number;
}

const keyOf = ({ channel, ts }: { channel: string; ts: string }) => `${channel} ${ts}`;

/** Slack gives up on an event after a few minutes, so after an outage the open threads are read again. */
export class CatchUp {
  readonly #bot: Bot;
  readonly #pump: Pump;
  /** What is left of the pass under way, last first, so that a 429 does not send it back to the start. */
  #unread: Thread[] = [];
  /** The last message that was read in each open thread. */
  #readTo = new Map<string, string | undefined>();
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
    let thread: Thread | undefined;
    try {
      while (!this.#pump.stopped) {
        thread = this.#unread.pop();
        // With only threads that have failed left, a new pass comes first. It covers them too.
        if (this.#wanted && thread?.failures !== 0) await this.#startPass();
        else if (thread) await this.#readThread(thread);
        else return;
      }
    } catch (error) {
      const backoffMs = thread ? FIRST_RETRY_MS * 2 ** thread.failures : RETRY_MS;
      this.#bot.log.warn({ err: error }, "catching up on threads was interrupted, and will go on");
      this.#pump.wakeIn(Math.min(failureOf(error)?.retryAfterMs ?? backoffMs, 60_000));
    }
  }

  async #startPass() {
    // Cleared first, so that an outage which ends while the list is being made gets a pass of its own.
    this.#wanted = false;
    try {
      this.#unread = (await this.#threadsToRead()).map((thread) => ({ ...thread, failures: 0 })).reverse();
    } catch (error) {
      this.#wanted = true;
      throw error;
    }
  }

  async #readThread(thread: Thread) {
    const { channel, ts, failures } = thread;
    try {
      let last;
      for await (const message of this.#bot.messages.read({ channel, thread: ts })) {
        await onThreadMessage(this.#bot, channel, message, true);
        last = message.ts;
      }
      this.#readTo.set(keyOf(thread), last);
    } catch (error) {
      if (isUnreadable(error)) return;
      // A thread that fails by itself goes to the back, so that it holds up no other.
      if (failureOf(error)?.kind === "throttled") this.#unread.push(thread);
      else if (failures + 1 < MAX_FAILURES) this.#unread.unshift({ ...thread, failures: failures + 1 });
      throw error;
    }
  }

  async #threadsToRead() {
    const open = await this.#bot.store.cards.openThreads();
    this.#readTo = new Map(open.map(keyOf).map((key) => [key, this.#readTo.get(key)]));
    const quiet = new Set<string>();
    for (const channel of new Set(open.map((thread) => thread.channel))) {
      const stamps = open.filter((thread) => thread.channel === channel).map(({ ts }) => ts);
      if (stamps.length <= FEW_THREADS) continue;
      try {
        for await (const root of this.#bot.messages.read({ channel }, stamps.sort()[0])) {
          const key = keyOf({ channel, ts: root.ts ?? "" });
          const isRead = root.latest_reply !== undefined && root.latest_reply === this.#readTo.get(key);
          if (!root.reply_count || isRead) quiet.add(key);
        }
      } catch (error) {
        if (!isUnreadable(error)) throw error;
      }
    }
    return open.filter((thread) => !quiet.has(keyOf(thread)));
  }
}

function isUnreadable(error: unknown) {
  const failure = failureOf(error);
  return (
    failure?.kind === "destination" || failure?.kind === "message-gone" || failure?.code === "missing_scope"
  );
}
