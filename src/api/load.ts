import { LRUCache } from "lru-cache";
import { Tally } from "../relay/tally.ts";
import { Turns } from "../relay/turns.ts";
import { HUNG_UP } from "../relay/waits.ts";
import { MAX } from "../wire/bounds.ts";
import { type Refusal, tooMuch } from "../wire/refusals.ts";

/** Few, since each step of another agent's request waits for a step of each of these. */
export const TURNS = 16;
/** A body takes one more turn for each of these, since checking and drawing it takes that much longer. */
const BYTES_PER_TURN = 4096;
/** Work that takes longer is waiting, on Slack for instance, and its token's next request need not wait with it. */
export const TURN_MS = 100;
/** A token's requests that may go on after their turn. Each holds all that it has read. */
export const MOST_OVERDUE = 112;
/** A token with less than this part of its own bound is modest. */
const MODEST = 1 / 64;
/** The part of the server's bound that each may fill, so that neither a flood nor made-up tokens shut out the rest. */
const ROOM = { busy: 1 / 2, unproven: 3 / 4, modest: 1 };

const SERVER_FULL = tooMuch("The server has all the work that it can hold. Try again shortly.");

/** Something that tokens share. A few busy ones cannot use it up for the rest. */
class Capacity extends Tally {
  readonly #perToken: number;
  readonly #inAll: number;
  readonly #tokenFull: Refusal;

  constructor(perToken: number, inAll: number, what: string) {
    super();
    this.#perToken = perToken;
    this.#inAll = inAll;
    this.#tokenFull = tooMuch(`A token may have ${perToken} ${what}. Let some finish first.`);
  }

  isBusy(token: string) {
    return this.of(token) >= this.#perToken * MODEST;
  }

  refuse(token: string, amount: number, { stretch = 1, isProven = true } = {}) {
    if (this.of(token) + amount > this.#perToken * stretch) return this.#tokenFull;
    const room = this.isBusy(token) ? ROOM.busy : isProven ? ROOM.modest : ROOM.unproven;
    return amount > 0 && this.total + amount > this.#inAll * room * stretch ? SERVER_FULL : undefined;
  }
}

/** What this process has in hand for its callers. Every queue behind the routes is bounded by this. */
export class Load {
  readonly requests = new Capacity(MAX.requestsPerToken, MAX.requestsInAll, "requests under way");
  readonly bytes = new Capacity(MAX.bytesPerToken, MAX.bytesInAll, "bytes of bodies and answers under way");
  readonly turns = new Turns(TURNS);
  readonly overdue = new Tally();
  /** The tokens that have passed their check here before. */
  readonly proven = new LRUCache<string, true>({ max: 10_000 });

  admit(token: string) {
    const isProven = this.proven.has(token);
    return (
      this.requests.refuse(token, 1, { isProven }) ?? this.bytes.refuse(token, 0) ?? new Ticket(this, token)
    );
  }
}

/** One request's part of the load. It lasts until the answer has left and the work is done, whichever is later. */
export class Ticket {
  /** Its hash. */
  readonly token: string;
  readonly #load: Load;
  #bytes = 0;
  #isCounted = true;
  #isClosed = false;
  #isWorking = false;
  #turns = 0;
  #turnTimer?: NodeJS.Timeout;
  #isOverdue = false;

  constructor(load: Load, token: string) {
    this.#load = load;
    this.token = token;
    load.requests.add(token, 1);
  }

  /** Whether its token has many requests under way. */
  get isOneOfMany() {
    return this.#load.requests.isBusy(this.token);
  }

  /** Makes room for more bytes, or says why there is none. */
  reserve(bytes: number, stretch?: number) {
    if (this.#isClosed) return HUNG_UP;
    const refusal = this.#load.bytes.refuse(this.token, bytes, { stretch });
    if (refusal) return refusal;
    this.#load.bytes.add(this.token, bytes);
    this.#bytes += bytes;
    return undefined;
  }

  /** Whether there is room to keep an answer until it is read. It is too late to refuse, so the bounds stretch. */
  keepsAnswer(bytes: number) {
    return this.#isClosed || bytes <= this.#bytes || !this.reserve(bytes - this.#bytes, 2);
  }

  /** Keeps the request counted while `work` runs, even if its caller hangs up and sends another. */
  async during<Result>(work: () => Promise<Result>) {
    this.#isWorking = true;
    try {
      return await work();
    } finally {
      this.#isWorking = false;
      this.#endTurn();
      if (this.#isClosed) this.close();
    }
  }

  inTurn<Result>(work: () => Promise<Result>) {
    return this.during(async () => {
      this.#load.proven.set(this.token, true);
      const turns = Math.min(1 + Math.floor(this.#bytes / BYTES_PER_TURN), TURNS / 2);
      const queued = this.#load.turns.take(this.token, turns);
      if (queued) await queued;
      this.#turns = turns;
      this.#turnTimer = setTimeout(() => this.#goOverdue(), TURN_MS);
      return this.#isClosed ? HUNG_UP : await work();
    });
  }

  /** For a request that now only waits, and counts against a bound of its own. */
  stepAside() {
    this.#endTurn();
    if (this.#isCounted) this.#load.requests.add(this.token, -1);
    this.#isCounted = false;
  }

  close() {
    this.#isClosed = true;
    if (this.#isWorking) return;
    this.stepAside();
    this.#load.bytes.add(this.token, -this.#bytes);
    this.#bytes = 0;
  }

  #goOverdue() {
    if (this.#load.overdue.of(this.token) >= MOST_OVERDUE) return;
    this.#endTurn();
    this.#load.overdue.add(this.token, 1);
    this.#isOverdue = true;
  }

  #endTurn() {
    clearTimeout(this.#turnTimer);
    if (this.#turns > 0) this.#load.turns.end(this.token, this.#turns);
    if (this.#isOverdue) this.#load.overdue.add(this.token, -1);
    this.#turns = 0;
    this.#turnTimer = undefined;
    this.#isOverdue = false;
  }
}
