import { fileIdsIn } from "../wire/blocks.ts";
import { CARD_LEASE_MS } from "./cards.ts";
import { type Change, hasEnded } from "./change.ts";
import { clockOf, PRIORITY, type Priority } from "./records.ts";

interface CardWork {
  id: string;
  repaint: boolean;
  priority: Priority;
  lease?: string;
  lease_ms: number;
}

interface SessionRow {
  version: number;
  blocking_items: number;
  [column: string]: unknown;
}

export const sessionLock = (agentId: number, session: string) => `${agentId}/${session}`;

export const cardIdOf = ({ read, item, start }: Change) => item?.record.cardId ?? start?.id ?? read.card?.id;

/** Many changes as the arguments of `commit_changes`: one list of rows per statement. */
export class Writes {
  readonly #claimed = new Set<string>();
  readonly #locks = new Set<string>();
  readonly #sessions = new Map<string, SessionRow>();
  readonly #cardWork = new Map<string, CardWork>();
  readonly #seen: object[] = [];
  readonly #seenDeliveries: object[] = [];
  readonly #receipts: object[] = [];
  readonly #newCards: object[] = [];
  readonly #starts: object[] = [];
  readonly #newItems: object[] = [];
  readonly #items: { id: string }[] = [];
  readonly #dropped: string[] = [];
  readonly #newDeliveries: object[] = [];
  readonly #deliveries: { id: string }[] = [];
  readonly #notes: object[] = [];
  readonly #events: object[] = [];
  readonly #refreshes: object[] = [];

  /** False if an earlier change here touches what this one read, so that it has lost already. */
  add(n: number, change: Change) {
    const { read } = change;
    const lock = sessionLock(read.agent.id, read.session.name);
    const item = change.item?.record ?? read.item;
    const touched = [...read.deliveries.map(({ id }) => id), ...Object.keys(change.receipts)];
    if (item) touched.push(`${item.key} ${lock}`);
    if (this.#claimed.has(lock) || touched.some((each) => this.#claimed.has(each))) return false;
    for (const each of touched) this.#claimed.add(each);
    if (change.session?.version) this.#claimed.add(lock);

    this.#locks.add(lock);
    this.#addChecks(n, change, this.#sessions.get(lock)?.blocking_items ?? 0);
    this.#addSession(lock, change);
    this.#addItem(change);
    this.#addDeliveries(change, item?.id);
    this.#addCard(change, item?.id);
    const owner = { inbox_id: read.inbox?.id, item_id: item?.id };
    for (const [key, detail] of Object.entries(change.receipts))
      this.#receipts.push({ n, key, detail, ...owner });
    for (const event of change.events) this.#events.push({ event, ...owner });
    return true;
  }

  toArguments() {
    const rows = (list: object[]) => (list.length > 0 ? JSON.stringify(list) : null);
    const ids = (list: { id: string }[]) => (list.length > 0 ? list.map(({ id }) => id) : null);
    // Cards are locked in the order of their ids, here and by painters, so that batches cannot deadlock.
    const cardWork = [...this.#cardWork.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
    return [
      [...this.#locks].sort(),
      ...[this.#seen, this.#seenDeliveries, this.#receipts, [...this.#sessions.values()]].map(rows),
      ...[this.#newCards, this.#starts, this.#newItems].map(rows),
      ids(this.#items),
      rows(this.#items),
      this.#dropped.length > 0 ? this.#dropped : null,
      rows(this.#newDeliveries),
      ids(this.#deliveries),
      rows(this.#deliveries),
      ids(cardWork),
      ...[cardWork, this.#notes, this.#events, this.#refreshes].map(rows),
    ];
  }

  #addChecks(n: number, { read, item, notAfter, maxBlocking }: Change, blockingAhead: number) {
    this.#seen.push({
      n,
      agent_id: read.agent.id,
      session: read.session.name,
      session_version: read.session.version,
      item_id: read.item?.id,
      item_version: read.item?.version,
      new_key: read.item ? undefined : item?.record.key,
      ...(read.isGuess && { stamp: read.stamp, inbox_id: read.inbox?.id, guessed_now: clockOf(read) }),
      not_after: notAfter,
      max_blocking: maxBlocking === undefined ? undefined : maxBlocking - blockingAhead,
    });
    for (const { id, version } of read.deliveries) this.#seenDeliveries.push({ n, id, version });
  }

  #addSession(lock: string, { read, session: changed, item }: Change) {
    if (!changed && !item?.blocking) return;
    const session = changed ?? read.session;
    const { name, version, settings } = session;
    this.#sessions.set(lock, {
      agent_id: read.agent.id,
      name,
      version,
      state: settings,
      ended: hasEnded(session),
      runner: settings?.runner,
      blocking_items: (this.#sessions.get(lock)?.blocking_items ?? 0) + (item?.blocking ?? 0),
    });
    if (!changed?.version) return;
    const shows =
      hasEnded(changed) !== hasEnded(read.session) || settings?.label !== read.session.settings?.label;
    this.#refreshes.push({ agent_id: read.agent.id, session: name, repaint_items: shows });
  }

  #addItem({ read, item }: Change) {
    if (!item) return;
    const { record, index } = item;
    const fileIds = fileIdsIn(record.content.blocks);
    const row = {
      id: record.id,
      card_id: record.cardId,
      version: record.version,
      content: record.content === read.item?.content ? undefined : record.content,
      state: record.state,
      phase: index.phase,
      blocking: index.blocking,
      is_notice: index.isNotice,
      urgent: index.urgent,
      likeness: index.likeness,
      rank: index.rank,
      responders: record.state.responders,
      not_awaited: index.notAwaited,
      delivery_id: record.state.deliveryId,
      file_ids: fileIds.length > 0 ? fileIds : undefined,
      posted_at: record.state.postedAt,
      updated_at: index.updatedAt,
      due_at: index.dueAt,
    };
    if (read.item) this.#items.push(row);
    else
      this.#newItems.push(
        Object.assign(row, {
          agent_id: read.agent.id,
          session: read.session.name,
          key: record.key,
          inbox_id: read.inbox?.id,
        }),
      );
  }

  #addDeliveries(change: Change, itemId?: string) {
    const { agent, session } = change.read;
    this.#dropped.push(...change.droppedDeliveries);
    for (const { id, version, state, dueAt } of change.deliveries) {
      const pushable = !state.acknowledged && !state.gaveUp;
      const row = { id, version, state, in_mailbox: state.inMailbox, pushable, due_at: dueAt };
      if (version > 1) this.#deliveries.push(row);
      else {
        const about = itemId ? { item_id: itemId } : { start_id: cardIdOf(change) };
        this.#newDeliveries.push(
          Object.assign(row, about, { agent_id: agent.id, session: session.name, type: state.body.type }),
        );
      }
    }
  }

  #addCard(change: Change, itemId?: string) {
    const { read, start, repaint, priority, lease, notes } = change;
    const id = cardIdOf(change);
    if (id === undefined) return;
    const work = { id, repaint, priority, lease, lease_ms: lease ? CARD_LEASE_MS : 0 };
    const owner = { inbox_id: read.inbox?.id, agent_id: read.agent.id };

    if (start) {
      this.#newCards.push({ ...work, ...owner, kind: "session", priority: PRIORITY.click });
      const { repository, task, plan } = start;
      this.#starts.push({ id, ...owner, session: read.session.name, repository, task, plan_copy: plan });
    } else if (id !== read.card?.id) {
      this.#newCards.push({ ...work, ...owner, kind: "item" });
      // The item has left a digest, whose counts change.
      if (read.card)
        this.#addWork({ id: read.card.id, repaint: true, priority: PRIORITY.normal, lease_ms: 0 });
    } else if (repaint || notes.length > 0) this.#addWork(work);

    for (const note of notes) {
      // A digest's items share its thread, and one reminder does for them all.
      const isForAll =
        id === read.card?.id && read.card.kind === "digest" && note.kind === "line" && note.broadcast;
      const once = isForAll ? `said ${id} ${note.text}` : undefined;
      if (once && this.#claimed.has(once)) continue;
      if (once) this.#claimed.add(once);
      this.#notes.push({ card_id: id, item_id: itemId, inbox_id: read.inbox?.id, note, once });
    }
  }

  #addWork(work: CardWork) {
    const earlier = this.#cardWork.get(work.id);
    if (!earlier) return void this.#cardWork.set(work.id, work);
    earlier.repaint ||= work.repaint;
    if (work.priority < earlier.priority) earlier.priority = work.priority;
  }
}
