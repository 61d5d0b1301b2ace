import { randomUUID } from "node:crypto";
import type { Logger } from "pino";
import type { Sql } from "postgres";
import type { Database } from "./database.ts";

/** What can be waited for. A signal only says "look again". */
export const TOPIC = {
  item: (id: string) => `i${id}`,
  items: (agentId: number, session = "*") => `l${agentId}/${session}`,
  inbox: (inboxId: number) => `b${inboxId}`,
  mailbox: (agentId: number, session = "*") => `m${agentId}/${session}`,
  /** A token was revoked or replaced, or what it may reach has changed. */
  access: "a",
};

const CHANNEL = "askwire";
const FLUSH_MS = 15;
/** NOTIFY takes 8,000 bytes. */
const MAX_PAYLOAD_BYTES = 7000;

/** Wakes listeners in this process at once, and those of other replicas by NOTIFY, as a hint. */
export class Signals {
  readonly #listeners = new Map<string, Set<() => void>>();
  readonly #outgoing = new Set<string>();
  readonly #origin = randomUUID();
  readonly #database: Database;
  readonly #log: Logger;
  #flush?: NodeJS.Timeout;
  #listening?: Sql;
  #echo: "heard" | "asked" | "due" = "heard";
  #closed = false;

  constructor(database: Database, log: Logger) {
    this.#database = database;
    this.#log = log;
  }

  async listenToReplicas() {
    void this.#listening?.end({ timeout: 0 });
    this.#listening = this.#database.connectAgain?.();
    await this.#listening?.listen(CHANNEL, (payload) => {
      this.#echo = "heard";
      const [origin, ...topics] = payload.split("\n");
      if (origin !== this.#origin) for (const topic of topics) this.#wake(topic);
    });
  }

  /**
   * A LISTEN connection only receives, so nothing tells it that a firewall or a pooler has forgotten it.
   * Each check sends a NOTIFY, and replaces the connection if it has heard nothing since the one before.
   */
  async checkListener() {
    if (!this.#listening || this.#closed) return;
    if (this.#echo === "due") {
      this.#log.warn("the LISTEN connection has gone silent; opening another");
      this.listenToReplicas().catch((error: unknown) => this.#log.warn({ err: error }, "could not LISTEN"));
      this.#echo = "heard";
      return;
    }
    this.#echo = "asked";
    await this.#database.sql`select pg_notify(${CHANNEL}, ${this.#origin})`;
    if (this.#echo === "asked") this.#echo = "due";
  }

  on(topic: string, listener: () => void) {
    this.#listeners.getOrInsertComputed(topic, () => new Set()).add(listener);
  }

  off(topic: string, listener: () => void) {
    const listeners = this.#listeners.get(topic);
    if (listeners?.delete(listener) && listeners.size === 0) this.#listeners.delete(topic);
  }

  emit(topics: string[]) {
    for (const topic of topics) this.#wake(topic);
    if (this.#database.embedded || topics.length === 0) return;
    for (const topic of topics) this.#outgoing.add(topic);
    // Outside the write, and batched: a NOTIFY takes a global lock until its transaction commits.
    this.#flush ??= setTimeout(() => void this.#send(), FLUSH_MS);
  }

  async close() {
    this.#closed = true;
    await Promise.all([this.#send(), this.#listening?.end({ timeout: 0 })]);
  }

  async #send() {
    clearTimeout(this.#flush);
    this.#flush = undefined;
    const payloads: string[] = [];
    let bytes = Infinity;
    for (const topic of this.#outgoing) {
      const size = Buffer.byteLength(topic) + 1;
      if (bytes + size > MAX_PAYLOAD_BYTES) {
        payloads.push(this.#origin);
        bytes = 0;
      }
      payloads[payloads.length - 1] += `\n${topic}`;
      bytes += size;
    }
    this.#outgoing.clear();
    if (payloads.length === 0) return;
    try {
      await this.#database
        .sql`select pg_notify(${CHANNEL}, payload) from unnest(${payloads}::text[]) payload`;
    } catch (error) {
      this.#log.warn({ err: error }, "could not signal other replicas; their sweeps will catch up");
    }
  }

  #wake(topic: string) {
    for (const listener of this.#listeners.get(topic) ?? []) listener();
  }
}
