import type { AgentService } from "../inbox/for-agents.ts";
import type { PeopleService } from "../inbox/for-people.ts";
import { showToPerson } from "../inbox/reveal.ts";
import type { AgentRow } from "../store/agents.ts";
import type { Mailbox } from "../store/deliveries.ts";
import type { Scope } from "../store/listings.ts";
import { TOPIC } from "../store/signals.ts";
import type { Store } from "../store/store.ts";
import type { Delivery } from "../wire/delivery.ts";
import type { Item, ItemList } from "../wire/item.ts";
import { Refusal } from "../wire/refusals.ts";
import { Turns } from "./turns.ts";
import { NotYet, type Waiter, type Waits } from "./waits.ts";

/** A page shares no statement with other reads, and holds up the process for longer than any of them. */
const PAGES_AT_ONCE = 2;

interface Paging {
  cursor?: string;
  page?: string;
}

const hasWebhook = ({ name }: AgentRow) =>
  new Refusal(
    "has_webhook",
    `The agent "${name}" has a webhook, which takes its starts before a runner can. ` +
      `Give the runner an agent of its own, or remove the webhook: askwire agent set ${name} --unset webhook-url`,
  );

/** Every read that can wait: one item, a list, a mailbox. An undefined session means all of the agent's. */
export class Reads {
  readonly #store: Store;
  readonly #waits: Waits;
  readonly #agents: AgentService;
  readonly #people: PeopleService;
  readonly #pages = new Turns(PAGES_AT_ONCE);

  constructor(store: Store, waits: Waits, agents: AgentService, people: PeopleService) {
    this.#store = store;
    this.#waits = waits;
    this.#agents = agents;
    this.#people = people;
  }

  item(waiter: Waiter, agent: AgentRow, id: string, revision?: number) {
    return this.#waits.hold(waiter, {
      topic: TOPIC.item(id),
      probe: () => this.#store.listings.updatedAt(id),
      look: async (isLast) => {
        const item = await this.#agents.read(agent, id, revision);
        if (isLast || item instanceof Refusal) return item;
        const stands = item.status === "open" && item.revision === (revision ?? item.revision);
        return stands ? new NotYet(Date.parse(item.updatedAt)) : item;
      },
    });
  }

  mailbox(waiter: Waiter, agent: AgentRow, filter: Omit<Mailbox, "agentId">) {
    const mailbox = { ...filter, agentId: agent.id };
    const findMail = () => this.#store.deliveries.inMailbox(mailbox);
    // Read afresh each time: a webhook may be set while a runner waits.
    const isRivalOfWebhook = async () =>
      filter.runner !== undefined && filter.starts && this.#store.agents.hasWebhook(agent.id);
    return this.#waits.hold<{ deliveries: Delivery[] } | Refusal>(waiter, {
      topic: TOPIC.mailbox(agent.id, filter.session),
      probeKey: `mailbox ${JSON.stringify(mailbox)}`,
      probe: async () => (await isRivalOfWebhook()) || (await findMail()).length,
      look: async (isLast) => {
        if (await isRivalOfWebhook()) return hasWebhook(agent);
        const deliveries = await this.#agents.takeMail(await findMail());
        return isLast || deliveries.length > 0 ? { deliveries } : new NotYet(0);
      },
    });
  }

  itemsOfAgent(
    waiter: Waiter,
    agent: AgentRow,
    { session, key, status, ...paging }: { session?: string; key?: string; status?: "open" } & Paging,
  ) {
    const scope = { agentId: agent.id, session, key, status };
    return this.#list(waiter, scope, TOPIC.items(agent.id, session), paging, (ids) =>
      status === "open" ? this.#agents.readOpen(ids) : this.#agents.readAll(agent, ids),
    );
  }

  async itemsOfInbox(waiter: Waiter, userId: string, name: string, paging: Paging) {
    const inbox = await this.#people.findInbox(userId, name);
    if (inbox instanceof Refusal) return inbox;
    return this.#list(waiter, { inboxId: inbox.id }, TOPIC.inbox(inbox.id), paging, async (ids) =>
      (await this.#people.readAll(userId, ids)).map(showToPerson),
    );
  }

  #list(
    waiter: Waiter,
    scope: Scope,
    topic: string,
    paging: Paging,
    read: (ids: string[]) => Promise<Item[]>,
  ) {
    const { listings } = this.#store;
    return this.#waits.hold<ItemList | Refusal>(waiter, {
      topic,
      probeKey: JSON.stringify(scope),
      probe: () => listings.cursor(scope),
      look: async (isLast) => {
        // The cursor is read first: if it is older than the items, the next wait only returns early.
        const cursor = await listings.cursor(scope);
        if (!isLast && cursor === paging.cursor) return new NotYet(cursor);
        await this.#pages.take(waiter.id);
        try {
          const { ids, nextPage, bytes } = await listings.page(scope, paging.page ?? "");
          return waiter.ticket.reserve(bytes) ?? { items: await read(ids), cursor, nextPage };
        } finally {
          this.#pages.end(waiter.id);
        }
      },
    });
  }
}
