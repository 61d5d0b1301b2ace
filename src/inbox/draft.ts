import { type AuditEvent, type Change, hasEnded } from "../store/change.ts";
import {
  type DeliveryRecord,
  type DeliveryState,
  type ItemRecord,
  type ItemSituation,
  type ItemState,
  type Note,
  type Priority,
  PRIORITY,
  type SessionRecord,
  type SessionSettings,
  type Situation,
} from "../store/records.ts";
import type { Delivery } from "../wire/delivery.ts";
import { newId } from "./ids.ts";
import { indexOf, isBlocking, standingOf, updatedAt } from "./standing.ts";

type Unsent<Each = Delivery> = Each extends Delivery
  ? { type: Each["type"]; data: Omit<Each["data"], "session"> }
  : never;

/**
 * A transition's working copy of a situation. It collects the new state and its effects, and touches nothing:
 * if the commit loses a race, the draft is dropped and the transition runs again on a fresh read.
 */
export class Draft<Read extends Situation = Situation> {
  readonly read: Read;
  readonly now: number;
  session: SessionRecord;
  item: Read["item"];
  readonly deliveries: Map<string, DeliveryRecord>;
  readonly receipts: Record<string, unknown> = {};
  readonly notes: Note[] = [];
  readonly events: AuditEvent[] = [];
  start?: Change["start"];
  /** A person is waiting to see this on the card. */
  byPerson = false;
  notAfter?: number;
  maxBlocking?: number;

  constructor(read: Read, now: number) {
    this.read = read;
    this.now = now;
    this.session = read.session;
    this.item = read.item;
    this.deliveries = new Map(read.deliveries.map((delivery) => [delivery.id, delivery]));
  }

  hasItem(): this is ItemDraft {
    return this.item !== null;
  }

  get outcomeDelivery() {
    return this.deliveries.get(this.item?.state.deliveryId ?? "");
  }

  get webhookUrl() {
    const { agent } = this.read;
    const { webhookUrl, runner } = this.session.settings ?? {};
    if (agent.deleted) return undefined;
    // A 2xx from the agent's webhook would take the mail away from the session's runner.
    return webhookUrl ?? (runner === undefined ? agent.webhookUrl : null) ?? undefined;
  }

  /** Where a delivery is pushed. An ended session is sent nothing but the word to stop. */
  webhookFor({ type }: Pick<Delivery, "type">) {
    return hasEnded(this.session) && type !== "session.stop" ? undefined : this.webhookUrl;
  }

  setItem(item: Omit<ItemRecord, "version">) {
    this.item = { ...item, version: (this.read.item?.version ?? 0) + 1 };
  }

  update(this: ItemDraft, changes: Partial<ItemState>) {
    this.setItem({ ...this.item, state: { ...this.item.state, ...changes } });
  }

  /** The time of a change that the agent may see. Later than the last, even within a millisecond. */
  nextUpdatedAt() {
    return this.item ? Math.max(this.now, updatedAt(this.item.state) + 1) : this.now;
  }

  updateSession(settings: SessionSettings) {
    const { settings: before, version } = this.read.session;
    // Posts that race to create a session agree on its settings, so they need not conflict.
    const isImplicit = before === null && JSON.stringify(settings) === '{"state":"running"}';
    this.session = { ...this.session, settings, version: isImplicit ? 0 : version + 1 };
  }

  deliver({ type, data }: Unsent) {
    const id = newId("dlv");
    const timestamp = new Date(this.now).toISOString();
    // Taking `type` and `data` apart hides from the compiler that they belong together.
    const body = { id, type, timestamp, data: { session: this.session.name, ...data } } as Delivery;
    const dueAt = this.webhookFor(body) ? this.now : null;
    this.deliveries.set(id, { id, version: 1, dueAt, state: { body, inMailbox: true, failures: 0 } });
    return id;
  }

  updateDelivery(delivery: DeliveryRecord, changes: Partial<DeliveryState>, dueAt = delivery.dueAt) {
    const version = (this.read.deliveries.find(({ id }) => id === delivery.id)?.version ?? 0) + 1;
    const updated = { id: delivery.id, version, dueAt, state: { ...delivery.state, ...changes } };
    this.deliveries.set(delivery.id, updated);
    return updated;
  }

  audit(type: string, detail?: Record<string, unknown>) {
    this.events.push({
      type,
      inbox: this.read.inbox?.name,
      agent: this.read.agent.name,
      session: this.session.name,
      key: this.item?.key,
      revision: this.item?.state.revision,
      ...detail,
    });
  }

  /** Undefined if the transition changed nothing. */
  toChange(): Change | undefined {
    const { read, item, receipts, notes, events } = this;
    const session = this.session === read.session ? undefined : this.session;
    const changedItem =
      item && item !== read.item
        ? {
            record: item,
            index: indexOf(item),
            blocking: Number(isBlocking(item)) - Number(read.item !== null && isBlocking(read.item)),
          }
        : undefined;
    const deliveries = [...this.deliveries.values()].filter((each) => !read.deliveries.includes(each));
    const effects = deliveries.length + notes.length + events.length + Object.keys(receipts).length;
    if (!session && !changedItem && effects === 0) return undefined;
    return {
      read,
      session,
      start: this.start,
      item: changedItem,
      deliveries,
      droppedDeliveries: read.deliveries.map(({ id }) => id).filter((id) => !this.deliveries.has(id)),
      receipts,
      notes,
      events,
      repaint: this.#looks() !== new Draft(read, this.now).#looks(),
      priority: this.#priority(),
      notAfter: this.notAfter,
      maxBlocking: this.maxBlocking,
    };
  }

  /** The situation once this draft has committed. */
  toSituation(card = this.read.card): Read {
    const { item, session } = this;
    return { ...this.read, item, session, card, deliveries: [...this.deliveries.values()], isGuess: false };
  }

  #priority(): Priority {
    const { item, read } = this;
    if (item && item.cardId !== item.id) return PRIORITY.normal;
    if (this.byPerson) return PRIORITY.click;
    const [before, after] = [read.item?.state, item?.state];
    const isNews = before?.round !== after?.round || before?.outcome?.status !== after?.outcome?.status;
    if (!isNews && this.notes.length === 0) return PRIORITY.status;
    return item?.content.priority === "urgent" ? PRIORITY.urgent : PRIORITY.normal;
  }

  /** Differs whenever the card would. */
  #looks() {
    if (!this.item) return "";
    const { state } = this.item;
    return JSON.stringify([
      state.round,
      state.votes.length,
      standingOf(state, { agent: this.read.agent, session: this.session }, this.outcomeDelivery),
    ]);
  }
}

/** A draft that has an item. `read.card` is null only while the item's first post is being drafted. */
export type ItemDraft = Draft<Omit<ItemSituation, "card"> & Pick<Situation, "card">>;
