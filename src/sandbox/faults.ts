import type { AppConnection } from "./app/connection.ts";
import type { EventFault, Events } from "./app/events.ts";

export interface When {
  /** How many calls it strikes. Unless given, all of them until it is cleared. */
  times?: number;
  /** Lets the call take effect first, so that only its answer goes wrong. */
  stored?: boolean;
  /** Strikes only the calls whose arguments pass. */
  matching?: (args: Record<string, unknown>) => boolean;
}

export type Failure =
  | { kind: "rate_limit"; retryAfter: number }
  | { kind: "http_error"; status: number }
  | { kind: "slack_error"; error: string }
  | { kind: "reset" };

type Effect = Failure | { kind: "gate"; opened: Promise<void> };

export interface ActiveFault {
  /** Resolves when it first strikes. */
  reached: Promise<void>;
  /** How many calls it has struck. */
  readonly hits: number;
  clear: () => void;
}

interface Rule extends When {
  method: string;
  effect: Effect;
  hits: number;
  onHit: () => void;
  onClear?: () => void;
}

/** Ways to make Slack misbehave. `method` is a Web API method, `response_url`, or `*` for any. */
export class Faults {
  /** Makes every `image_url` count as a failed download. */
  imagesFail = false;
  readonly #rules = new Set<Rule>();
  readonly #connection: AppConnection;
  readonly #events: Events;

  constructor(connection: AppConnection, events: Events) {
    this.#connection = connection;
    this.#events = events;
  }

  fail(method: string, failure: Failure, when?: When): ActiveFault {
    return this.#add(method, failure, when);
  }

  rateLimit(method: string, { retryAfter = 1, ...when }: When & { retryAfter?: number } = {}): ActiveFault {
    return this.#add(method, { kind: "rate_limit", retryAfter }, when);
  }

  httpError(method: string, { status = 503, ...when }: When & { status?: number } = {}): ActiveFault {
    return this.#add(method, { kind: "http_error", status }, when);
  }

  slackError(method: string, error: string, when?: When): ActiveFault {
    return this.#add(method, { kind: "slack_error", error }, when);
  }

  /** The call takes effect, and the connection is reset in place of its answer. */
  storeThenReset(method: string, when?: When): ActiveFault {
    return this.#add(method, { kind: "reset" }, { ...when, stored: true });
  }

  /** Holds calls until `release()`: before they take effect or, with `stored`, before their answer. */
  gate(method: string, when?: When): ActiveFault & { release: () => void } {
    const { promise: opened, resolve } = Promise.withResolvers<void>();
    const fault = this.#add(method, { kind: "gate", opened }, when, resolve);
    return Object.assign(fault, { release: fault.clear });
  }

  /** Every call gets a 503, the sockets drop, and nothing reaches the app. */
  outage(): ActiveFault {
    this.#connection.down = true;
    this.dropSockets();
    return this.#add("*", { kind: "http_error", status: 503 }, {}, () => (this.#connection.down = false));
  }

  dropSockets(): void {
    this.#connection.dropSockets();
  }

  refreshSockets(): void {
    this.#connection.refreshSockets();
  }

  /** Applies to every event from now on. A single reply can also take these as options. */
  events(fault: EventFault): void {
    this.#events.fault = fault;
  }

  /** Keeps events back, so that they arrive late and, if `reversed`, out of order. */
  holdEvents(): { release: Events["release"] } {
    this.#events.hold();
    return { release: (order) => this.#events.release(order) };
  }

  /** Ends every fault, and lets go of whatever was held. */
  clear(): void {
    for (const rule of this.#rules) this.#remove(rule);
    this.imagesFail = false;
    this.#events.fault = {};
    void this.#events.release();
  }

  /** For the Web API: the oldest fault that applies to this call, counted as a hit. */
  strike(
    method: string,
    args: Record<string, unknown>,
  ): Pick<Rule, "effect" | "stored" | "onHit"> | undefined {
    for (const rule of this.#rules) {
      if (rule.method !== method && rule.method !== "*") continue;
      if (rule.hits >= (rule.times ?? Infinity) || rule.matching?.(args) === false) continue;
      rule.hits++;
      return rule;
    }
    return undefined;
  }

  #add(method: string, effect: Effect, when?: When, onClear?: () => void): ActiveFault {
    const { promise: reached, resolve: onHit } = Promise.withResolvers<void>();
    const rule = { ...when, method, effect, hits: 0, onHit, onClear };
    this.#rules.add(rule);
    return {
      reached,
      get hits() {
        return rule.hits;
      },
      clear: () => this.#remove(rule),
    };
  }

  #remove(rule: Rule): void {
    if (this.#rules.delete(rule)) rule.onClear?.();
  }
}
