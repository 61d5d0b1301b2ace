/** All that agents and Slack saw of one item. The checker reads nothing else. */
export class ItemHistory {
  /** Posts that got a 2xx: `{revision, postedRevision, at}`. */
  posts = [];
  /** Outcomes shown to the agent: `{revision, status, reply, note, by, route, deliveryId, at}`. */
  sightings = [];
  /** Comments delivered to the agent: `{by, deliveryId}`. */
  comments = [];
  /** What people did: `{kind, user, revision, reply, note, startedAt, at, ackMs, isContested}`. */
  acts = [];
  /** Each look of its card in Slack: `{revision, text, controls, message, at}`. */
  drawings = [];
  /** The `ts` of every message that shows it now. */
  cards = new Set();
  /** What the bot wrote in its thread. */
  thread = [];
  /** Private notices, as `{user, text}`. */
  notices = [];
  /** What the agent read once the run was over. */
  last;
  #watchers = new Set();

  constructor(facts) {
    Object.assign(this, facts);
  }

  get card() {
    return this.drawings.at(-1);
  }

  record(list, entry) {
    this[list].push({ ...entry, at: Date.now() });
    for (const watcher of this.#watchers) watcher();
  }

  /** The first truthy value of `look`, or undefined after `ms`. */
  until(look, ms) {
    return new Promise((resolve) => {
      const finish = (found) => {
        clearTimeout(timer);
        this.#watchers.delete(watcher);
        resolve(found);
      };
      const watcher = () => look() && finish(look());
      const timer = ms === undefined ? undefined : setTimeout(finish, ms);
      this.#watchers.add(watcher);
      watcher();
    });
  }
}

export class History {
  items = new Map();
  /** `{kind, from, to}` for every fault, kills included. */
  faults = [];
  /** What no fault excuses: a 500, a bad signature, a process that ended by itself. */
  surprises = [];

  async during(kind, work) {
    const fault = { kind, from: Date.now(), to: Infinity };
    this.faults.push(fault);
    await work();
    fault.to = Date.now();
  }
}
