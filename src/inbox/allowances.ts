import { LRUCache } from "lru-cache";
import type { Situation } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { MAX } from "../wire/bounds.ts";
import { Refusal } from "../wire/refusals.ts";

const TOO_MANY_SESSIONS = new Refusal(
  "too_many_sessions",
  `This agent has ${MAX.liveSessions} sessions that have not ended. End some with DELETE /v1/sessions/{name}.`,
);

/** How much one agent may do. Rates are token buckets that hold a minute's worth, and count within this process. */
export class Allowances {
  readonly #sessions: Store["sessions"];
  readonly #buckets = new LRUCache<string, { tokens: number; at: number }>({ max: 10_000 });
  #fullOfSessions = new Set<number>();

  constructor(sessions: Store["sessions"]) {
    this.#sessions = sessions;
  }

  /** Covers all that an agent writes into an inbox: posts, comments and messages. */
  refusePost({ agent, inbox }: Situation) {
    if (!inbox) return undefined;
    const { postsPerMinute } = inbox.rules;
    return this.#take(`${agent.id} ${inbox.id}`, postsPerMinute, "posts to this inbox (postsPerMinute)");
  }

  refuseUpload(agentId: number) {
    return this.#take(`${agentId} files`, MAX.filesPerMinute, "uploads");
  }

  refuseSessionUpdate(agentId: number) {
    return this.#take(`${agentId} sessions`, MAX.sessionUpdatesPerMinute, "changes to its sessions");
  }

  refuseNewSession({ agent, session }: Situation) {
    return !session.settings && this.#fullOfSessions.has(agent.id) ? TOO_MANY_SESSIONS : undefined;
  }

  /** Counted now and then, not at each post: the rates bound how far past the limit an agent gets in between. */
  async countSessions() {
    this.#fullOfSessions = new Set(await this.#sessions.agentsWithLive(MAX.liveSessions));
  }

  #take(key: string, perMinute: number, what: string) {
    const now = performance.now();
    const bucket = this.#buckets.get(key) ?? { tokens: perMinute, at: now };
    bucket.tokens = Math.min(perMinute, bucket.tokens + ((now - bucket.at) * perMinute) / 60_000);
    bucket.at = now;
    this.#buckets.set(key, bucket);
    if (bucket.tokens >= 1) return void (bucket.tokens -= 1);
    const retryAfterSeconds = Math.ceil(((1 - bucket.tokens) * 60) / perMinute);
    return new Refusal("rate_limited", `An agent may make ${perMinute} ${what} a minute. Slow down.`, {
      retryAfterSeconds,
    });
  }
}
