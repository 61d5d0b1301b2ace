import { LRUCache } from "lru-cache";
import { sha256, TOKEN_PREFIX } from "../inbox/ids.ts";
import type { AgentRow } from "../store/agents.ts";
import { TOPIC } from "../store/signals.ts";
import type { Store } from "../store/store.ts";
import { Refusal } from "../wire/refusals.ts";

export type Caller =
  | { kind: "admin" }
  | { kind: "agent"; agent: AgentRow }
  | { kind: "person"; userId: string };

/** A change of access empties the cache at once. This bounds the delay if its signal from another replica is lost. */
const CACHE_MS = 2000;

const MISSING = new Refusal("unauthorized", "Send a token in the header Authorization: Bearer <token>.");
const UNKNOWN = new Refusal("unauthorized", "This token is not known, or has been revoked.");

const TOKEN_OF = {
  admin: "the admin token",
  agent: "an agent's token (askwire agent add)",
  person: "a person's token (/askwire token, in Slack)",
};

export const tokenIn = (header = "") => /^bearer +(\S+) *$/i.exec(header)?.[1] ?? "";

/** Tokens are compared only by their hashes, which is also all that the database holds of them. */
export class Authenticator {
  readonly #store: Store;
  readonly #adminHash: string;
  readonly #cache = new LRUCache<string, Promise<Caller | undefined>>({ max: 10_000, ttl: CACHE_MS });

  constructor(store: Store, adminToken: string) {
    this.#store = store;
    this.#adminHash = sha256(adminToken);
    store.signals.on(TOPIC.access, () => this.#cache.clear());
  }

  async require<Kind extends Caller["kind"]>(kind: Kind, header?: string) {
    const token = tokenIn(header);
    if (!token) return MISSING;
    const caller = await this.#identify(token);
    if (!caller) return UNKNOWN;
    if (caller.kind !== kind) return new Refusal("forbidden", `This route takes ${TOKEN_OF[kind]}.`);
    return caller as Extract<Caller, { kind: Kind }>;
  }

  #identify(token: string): Promise<Caller | undefined> | Caller | undefined {
    const hash = sha256(token);
    if (hash === this.#adminHash) return { kind: "admin" };
    let caller = this.#cache.get(hash);
    if (!caller) {
      caller = this.#lookUp(token, hash);
      this.#cache.set(hash, caller);
      caller.catch(() => this.#cache.delete(hash));
    }
    return caller;
  }

  async #lookUp(token: string, hash: string): Promise<Caller | undefined> {
    if (token.startsWith(TOKEN_PREFIX.person)) {
      const person = await this.#store.people.findByToken(hash);
      return person && { kind: "person", userId: person.id };
    }
    if (!token.startsWith(TOKEN_PREFIX.agent)) return undefined;
    const agent = await this.#store.agents.findByToken(hash);
    // A rotated-out token must not outlive its overlap in the cache.
    if (agent && (agent.forMs ?? Infinity) < CACHE_MS) this.#cache.delete(hash);
    return agent && { kind: "agent", agent };
  }
}
