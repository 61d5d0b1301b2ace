import postgres, { type Sql, type TransactionSql } from "postgres";
import { fileIdsIn } from "../wire/blocks.ts";
import type { Content } from "../wire/item.ts";
import { batched } from "./batch.ts";
import { CARD_LEASE_MS } from "./cards.ts";
import { prepared } from "./database.ts";
import type {
  CardRecord,
  DeliveryRecord,
  ItemRecord,
  Note,
  Priority,
  SessionRecord,
  Situation,
} from "./records.ts";

export type Phase = "open" | "held" | "answered" | "closed" | "expired";

/** What queries need to know of an item without looking inside it. */
export interface ItemIndex {
  phase: Phase;
  blocking: boolean;
  isNotice: boolean;
  urgent: boolean;
  likeness: string;
  /** Lower is more pressing. */
  rank: number;
  notAwaited: string[];
  updatedAt: number;
  dueAt?: number;
}

export interface AuditEvent {
  type: string;
  [detail: string]: unknown;
}

/** The outcome of one transition. It commits whole, and only if `read` still stands. */
export interface Change {
  read: Situation;
  session?: SessionRecord;
  start?: { id: string; repository?: string; task?: string; plan?: string };
  item?: { record: ItemRecord; index: ItemIndex };
  deliveries: DeliveryRecord[];
  droppedDeliveries: string[];
  receipts: Record<string, unknown>;
  notes: Note[];
  events: AuditEvent[];
  repaint: boolean;
  priority: Priority;
  /** Takes the card's lease in the same statement, if it is free. */
  lease?: string;
  /** The change loses if the database's clock has reached this. */
  notAfter?: number;
  /** The change loses if the session already has this many blocking items. */
  maxBlocking?: number;
}

export interface Committed {
  /** As it now stands, if the change gave its painter work. */
  card?: CardRecord;
}

const unlessEmpty = <Value>(values: Value[]) => (values.length > 0 ? values : undefined);

function itemRow(read: Situation, { record, index }: NonNullable<Change["item"]>) {
  const content: Content | undefined = record.content === read.item?.content ? undefined : record.content;
  return {
    id: record.id,
    agent_id: read.agent.id,
    session: read.session.name,
    key: record.key,
    inbox_id: read.inbox?.id,
    card_id: record.cardId,
    version: record.version,
    content,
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
    file_ids: unlessEmpty(fileIdsIn(record.content.blocks)),
    posted_at: record.state.postedAt,
    updated_at: index.updatedAt,
    due_at: index.dueAt,
  };
}

const deliveryRow = ({ id, version, state, dueAt }: DeliveryRecord) => ({
  id,
  version,
  type: state.body.type,
  state,
  in_mailbox: state.inMailbox,
  pushable: !state.acknowledged && !state.gaveUp,
  due_at: dueAt,
});

export const hasEnded = ({ settings }: SessionRecord) =>
  settings?.state === "ended" || settings?.state === "failed";

function changeRow(change: Change) {
  const { read, session, start } = change;
  const item = change.item?.record ?? read.item;
  return {
    agent_id: read.agent.id,
    session: read.session.name,
    inbox_id: read.inbox?.id,
    item_id: item?.id,
    card_id: item?.cardId ?? start?.id ?? read.card?.id,
    session_version: read.session.version,
    item_version: item ? (read.item?.version ?? 0) : undefined,
    delivery_ids: unlessEmpty(read.deliveries.map(({ id }) => id)),
    delivery_versions: unlessEmpty(read.deliveries.map(({ version }) => version)),
    not_after: change.notAfter,
    max_blocking: change.maxBlocking,
    new_session: session && {
      version: session.version,
      state: session.settings,
      ended: hasEnded(session),
      runner: session.settings?.runner,
    },
    start: start && {
      id: start.id,
      inbox_id: read.inbox?.id,
      agent_id: read.agent.id,
      session: read.session.name,
      repository: start.repository,
      task: start.task,
      plan_copy: start.plan,
    },
    item: change.item && itemRow(read, change.item),
    deliveries: unlessEmpty(change.deliveries.map(deliveryRow)),
    dropped_deliveries: unlessEmpty(change.droppedDeliveries),
    receipts: unlessEmpty(
      Object.entries(change.receipts).map(([key, detail]) => ({
        key,
        inbox_id: read.inbox?.id,
        item_id: item?.id,
        detail,
      })),
    ),
    notes: unlessEmpty(change.notes),
    events: unlessEmpty(change.events),
    repaint: change.repaint,
    priority: change.priority,
    left_card_id: read.item?.cardId === item?.cardId ? undefined : read.item?.cardId,
    lease: change.lease,
    lease_ms: change.lease ? CARD_LEASE_MS : 0,
  };
}

type SessionRef = { agentId: number; session: string };

const lockNames = (sessions: SessionRef[]) =>
  [...new Set(sessions.map(({ agentId, session }) => `${agentId}/${session}`))].sort();

/** For whatever changes items or deliveries other than through a commit. */
export const lockSessions = (sql: TransactionSql, sessions: SessionRef[]) =>
  sql`select pg_advisory_xact_lock(hashtextextended(name, 0)) from unnest(${lockNames(sessions)}::text[]) name`;

/** A unique key taken, a row deleted or a deadlock: another writer got in between, so read again. */
const LOST_A_RACE = new Set(["23505", "23503", "40P01"]);

/** Gives a function that commits a change, or gives undefined if what the change read no longer stands. */
export function committer(sql: Sql) {
  const commit = batched(async (changes: Change[]) => {
    // Cards are locked in the order of their ids, here and by painters, so that batches cannot deadlock.
    const rows = changes
      .map((change, position) => ({ position, row: changeRow(change) }))
      .sort((a, b) => ((a.row.card_id ?? "") < (b.row.card_id ?? "") ? -1 : 1));
    const locks = lockNames(
      changes.map(({ read }) => ({ agentId: read.agent.id, session: read.session.name })),
    );
    const results = await prepared<{ card: CardRecord | { id?: undefined } | null }>(
      sql,
      "select commit_changes($1::text[], $2::text::json) as card",
      locks,
      JSON.stringify(rows.map(({ row }) => row)),
    );
    const outcomes: (Committed | undefined)[] = [];
    rows.forEach(({ position }, index) => {
      const card = results[index]?.card;
      outcomes[position] = card ? { card: card.id === undefined ? undefined : card } : undefined;
    });
    return outcomes;
  });

  return (change: Change) =>
    commit(change).catch((error: unknown) => {
      if (error instanceof postgres.PostgresError && LOST_A_RACE.has(error.code)) return undefined;
      throw error;
    });
}
