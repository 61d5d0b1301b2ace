import { MAX } from "../wire/bounds.ts";
import type { DeliveryAsRead } from "../wire/delivery.ts";
import type { Answer, Answering, AnswerResult, Item, ItemList, PostedItem } from "../wire/item.ts";
import type { Post } from "../wire/post.ts";
import type { Session, SessionUpdate } from "../wire/session.ts";
import type { Plan } from "../wire/start.ts";
import { pause, send } from "./retry.ts";
import type { Transport, TransportRequest } from "./transport.ts";

const DEFAULT_RETRY_SECONDS = 2;
const FIRST_WAIT_SECONDS = 5;
const SHORTEST_WAIT_MS = 250;

export interface CallOptions {
  signal?: AbortSignal;
  /** How long to keep trying through an outage or a rate limit. 0 makes one attempt. */
  retrySeconds?: number;
  /** Gives up at once where no connection can be made, unless an earlier attempt may have arrived. */
  failFast?: boolean;
  /** A gentler `signal`: it ends the call only between attempts, and only while none may have arrived. */
  giveUp?: AbortSignal;
  onRetry?: (error: Error) => void;
}

export interface WaitOptions extends Pick<CallOptions, "signal" | "onRetry"> {
  /** Default: for ever. */
  seconds?: number;
  /** Called each time the item is found still open, which is how a card that failed is noticed. */
  onOpen?: (item: Item) => void;
}

/** How one revision stands. It is `open` only where the wait had a limit. */
export interface Standing {
  status: Item["status"] | "superseded";
  /** A person's answer, or with `expired` the item's default. Never that of another revision. */
  answer?: Answer;
  item: Item;
}

type Keyed = CallOptions & { idempotencyKey?: string };
type Query = Record<string, string | number | undefined> & { wait?: number };
type Paging = { cursor?: string; page?: string; wait?: number };
type Sent = Pick<TransportRequest, "body" | "headers"> & { query?: Query; repeatable?: boolean };

const route = (parts: TemplateStringsArray, ...names: string[]) =>
  String.raw(parts, ...names.map(encodeURIComponent));

export const randomId = () => process.getBuiltinModule("node:crypto").randomUUID();

export const freshKey = (kind: string) => `${kind}-${randomId().slice(-12)}`;
export const isFreshNoticeKey = (key: string) => /^notice-[0-9a-f]{12}$/.test(key);

const keyed = ({ idempotencyKey = randomId() }: Keyed = {}) => ({ "idempotency-key": idempotencyKey });

export function standingOf(item: Item, revision: number): Standing {
  return item.revision === revision
    ? { status: item.status, answer: item.answer, item }
    : { status: "superseded", item: { ...item, answer: undefined } };
}

/** One method per route. Each throws `AskwireError` for a refusal, and `Unreachable` for an outage. */
export class Api {
  readonly #transport: Transport;
  readonly #retrySeconds: number;

  constructor(transport: Transport, { retrySeconds = DEFAULT_RETRY_SECONDS } = {}) {
    this.#transport = transport;
    this.#retrySeconds = retrySeconds;
  }

  post(post: Post, options?: Keyed) {
    return this.#call<PostedItem>("POST", "/v1/items", options, { body: post, headers: keyed(options) });
  }

  /** A read that shows the outcome also takes it out of the mailbox. */
  item(id: string, query: { revision?: number; wait?: number } = {}, options?: CallOptions) {
    return this.#call<Item>("GET", route`/v1/items/${id}`, options, { query });
  }

  /** A list that shows an answer ends its Undo. With `status`, it shows none. */
  items(query: Paging & { session?: string; key?: string; status?: "open" } = {}, options?: CallOptions) {
    return this.#call<ItemList>("GET", "/v1/items", options, { query });
  }

  close(id: string, body: { reason: string; revision?: number }, options?: CallOptions) {
    return this.#call<Item>("POST", route`/v1/items/${id}/close`, options, { body });
  }

  /** Never sent again once it may have arrived: the thread would show it twice. */
  comment(id: string, text: string, options?: CallOptions) {
    return this.#call<Item>("POST", route`/v1/items/${id}/comments`, options, {
      body: { text },
      repeatable: false,
    });
  }

  upload(image: Uint8Array, options?: CallOptions) {
    return this.#call<{ fileId: string }>("POST", "/v1/files", options, { body: image });
  }

  sessions(query: { page?: string } = {}, options?: CallOptions) {
    return this.#call<{ sessions: Session[]; nextPage?: string }>("GET", "/v1/sessions", options, { query });
  }

  session(name: string, options?: CallOptions) {
    return this.#call<Session>("GET", route`/v1/sessions/${name}`, options);
  }

  updateSession(name: string, body: SessionUpdate, options?: CallOptions) {
    return this.#call<Session>("PUT", route`/v1/sessions/${name}`, options, { body });
  }

  endSession(name: string, options?: CallOptions) {
    return this.#call<void>("DELETE", route`/v1/sessions/${name}`, options);
  }

  claimSession(name: string, runner: string, options?: CallOptions) {
    return this.#call<Session>("POST", route`/v1/sessions/${name}/claim`, options, { body: { runner } });
  }

  async sendMessage(name: string, text: string, options?: Keyed) {
    const sent = { body: { text }, headers: keyed(options) };
    await this.#call("POST", route`/v1/sessions/${name}/messages`, options, sent);
  }

  async deliveries(
    query: { session?: string; wait?: number; runner?: string; starts?: "false" } = {},
    options?: CallOptions,
  ) {
    return (await this.#call<{ deliveries: DeliveryAsRead[] }>("GET", "/v1/deliveries", options, { query }))
      .deliveries;
  }

  async ack(id: string, options?: CallOptions) {
    await this.#call("POST", route`/v1/deliveries/${id}/ack`, options);
  }

  plan(inbox: string, session: string, options?: CallOptions) {
    return this.#call<Plan>("GET", route`/v1/inboxes/${inbox}/plan`, options, { query: { session } });
  }

  /** Never sent again once it may have arrived: it would seem to conflict with itself. */
  writePlan(inbox: string, session: string, body: Plan, options?: CallOptions) {
    const sent = { body, query: { session }, repeatable: false };
    return this.#call<Plan>("PUT", route`/v1/inboxes/${inbox}/plan`, options, sent);
  }

  /** Takes a person's token. */
  inboxItems(inbox: string, query: Paging = {}, options?: CallOptions) {
    return this.#call<ItemList>("GET", route`/v1/inboxes/${inbox}/items`, options, { query });
  }

  /** Takes a person's token. */
  view(id: string, options?: CallOptions) {
    return this.#call<Item>("GET", route`/v1/items/${id}/view`, options);
  }

  /** Takes a person's token. */
  answer(id: string, body: Answering, options?: CallOptions) {
    return this.#call<AnswerResult>("POST", route`/v1/items/${id}/answer`, options, { body });
  }

  /** Waits on one revision, through outages. With `seconds`, an outage that outlasts them is thrown. */
  async waitForOutcome(id: string, revision: number, options: WaitOptions = {}): Promise<Standing> {
    const { seconds = Infinity, onOpen, ...call } = options;
    const deadline = performance.now() + seconds * 1000;
    const secondsLeft = () => Math.max(0, Math.round(deadline - performance.now()) / 1000);
    for (let longest: number = onOpen ? FIRST_WAIT_SECONDS : MAX.waitSeconds; ; longest = MAX.waitSeconds) {
      const asked = performance.now();
      const query = {
        revision,
        // Worked out anew for each attempt, so that one after an outage does not outlast the deadline.
        get wait() {
          return Math.min(longest, secondsLeft());
        },
      };
      const onRetry = (error: Error) => {
        // So that a watcher soon hears that the server is back.
        if (onOpen) longest = 0;
        call.onRetry?.(error);
      };
      const item = await this.item(id, query, { ...call, onRetry, retrySeconds: secondsLeft() });
      const standing = standingOf(item, revision);
      if (standing.status !== "open" || secondsLeft() * 1000 < SHORTEST_WAIT_MS) return standing;
      onOpen?.(standing.item);
      await paceWaits(asked, call.signal);
    }
  }

  #call<Body>(method: TransportRequest["method"], path: string, options: CallOptions = {}, sent: Sent = {}) {
    const { signal, giveUp, onRetry, failFast, retrySeconds = this.#retrySeconds } = options;
    const { query = {}, repeatable = true, ...content } = sent;
    const attempt = () => {
      const given = Object.entries(query).filter(([, value]) => value !== undefined);
      const search = given.map(([name, value]) => route`${name}=${String(value)}`).join("&");
      const target = search ? `${path}?${search}` : path;
      return this.#transport({ method, path: target, ...content, waitSeconds: query.wait, signal });
    };
    // The server's tests hold its answers to these types, and checking again would load zod at every start.
    return send(attempt, { signal, giveUp, repeatable, retrySeconds, failFast, onRetry }) as Promise<Body>;
  }
}

/** A server that is stopping ends each wait at once. This keeps the next one from following in a tight loop. */
export const paceWaits = (lastAsked: number, signal?: AbortSignal) =>
  pause(Math.max(0, lastAsked + SHORTEST_WAIT_MS - performance.now()), signal);

/** Follows `nextPage` to the end of a list. */
export async function everyItem(readPage: (page?: string) => Promise<ItemList>) {
  const items = new Map<string, Item>();
  let page: string | undefined;
  do {
    const list = await readPage(page);
    for (const item of list.items) items.set(item.id, item);
    page = list.nextPage;
  } while (page);
  return [...items.values()];
}
