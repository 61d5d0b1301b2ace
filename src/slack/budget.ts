import { inTime } from "../inbox/directory.ts";
import type { Limit } from "../store/budget.ts";
import { PRIORITY, type Priority } from "../store/records.ts";
import type { Store } from "../store/store.ts";

/** Calls a minute that Slack documents for each method that we use. */
const PER_MINUTE: Record<string, number> = {
  "chat.postMessage": 300,
  "chat.update": 50,
  "chat.delete": 50,
  "chat.postEphemeral": 100,
  "conversations.history": 50,
  "conversations.replies": 50,
  "conversations.open": 50,
  "conversations.members": 100,
  "files.getUploadURLExternal": 100,
  "files.completeUploadExternal": 100,
  "reactions.add": 50,
  "usergroups.users.list": 20,
  "users.info": 100,
  "views.open": 100,
  "views.push": 100,
  "views.update": 100,
  "views.publish": 100,
};

/** How much of a minute's calls each priority may use up. The rest is always there for those above it. */
const SHARE: Record<Priority, number> = {
  [PRIORITY.click]: 1,
  [PRIORITY.urgent]: 0.8,
  [PRIORITY.normal]: 0.7,
  [PRIORITY.status]: 0.5,
};

/** A little over Slack's windows, since our calls do not all take as long to get there. */
const MINUTE_MS = 61_000;
const POST_GAP_MS = 1100;
/** Without the database we call anyway: a person must still be told that it is down. */
const DATABASE_PATIENCE_MS = 500;

function limitsOf(method: string, priority: Priority, channel?: string | null): Limit[] {
  const perMinute = PER_MINUTE[method];
  if (!perMinute) return [];
  const limit = { bucket: method, allowance: Math.floor(perMinute * SHARE[priority]), windowMs: MINUTE_MS };
  if (method !== "chat.postMessage") return [limit];
  return [limit, { bucket: `post ${channel}`, allowance: 1, windowMs: POST_GAP_MS }];
}

/** One budget for all calls to Slack, shared between replicas. Each method gives milliseconds to wait, or 0. */
export class Budget {
  readonly #store: Store["budget"];

  constructor(store: Store["budget"]) {
    this.#store = store;
  }

  peek(method: string, priority: Priority, channel?: string | null) {
    return this.#store.waitFor(limitsOf(method, priority, channel), false);
  }

  async spend(method: string, priority: Priority, channel?: string | null) {
    const limits = limitsOf(method, priority, channel);
    return (
      (limits.length > 0 && (await inTime(this.#store.waitFor(limits, true), DATABASE_PATIENCE_MS))) || 0
    );
  }

  /** Passes a Retry-After on to the other replicas. */
  async block(method: string, ms: number) {
    if (PER_MINUTE[method]) await inTime(this.#store.block(method, ms), DATABASE_PATIENCE_MS);
  }
}
