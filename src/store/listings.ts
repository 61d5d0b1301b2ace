import type { Sql } from "postgres";
import { MAX } from "../wire/bounds.ts";
import { batched, WHOLE_SWEEP } from "./batch.ts";
import { prepared } from "./database.ts";

/** Whose items: an agent's, in one session or in all, or an inbox's. `status` leaves out the settled ones. */
export type Scope = ({ agentId: number; session?: string; key?: string } | { inboxId: number }) & {
  status?: "open";
};

interface Page {
  found: number;
  open: string[] | null;
  openBytes: number | null;
  settled: string[] | null;
  settledBytes: number | null;
}

const OPEN = "phase in ('open', 'held')";
const SETTLED = "phase not in ('open', 'held')";
const SCOPES = `json_to_recordset($1::text::json) w ("agentId" integer, session text, key text, "inboxId" integer)`;

function conditionFor(scope: Scope) {
  if ("inboxId" in scope) return 'inbox_id = w."inboxId"';
  const session = scope.session === undefined ? "" : " and session = w.session";
  return `agent_id = w."agentId"${session}${scope.key === undefined ? "" : " and key = w.key"}`;
}

/** The fence keeps a look-up by key on its own index. The planner would walk all of the session's open items. */
const itemsIn = (scope: Scope) =>
  `(select * from items where ${conditionFor(scope)}${"key" in scope && scope.key !== undefined ? " offset 0" : ""}) items`;

const latestSettled = (columns: string, scope: Scope) =>
  `select ${columns} from ${itemsIn(scope)} where ${SETTLED}
   order by updated_at desc limit ${scope.status === "open" ? 0 : MAX.settledListed}`;

/** A digest of all that the reader may see, so it moves with that and with nothing else. */
function cursorQuery(scope: Scope) {
  // People see a held answer. To its agent the item is open.
  const phase = "inboxId" in scope ? "phase" : "replace(phase, 'held', 'open')";
  const columns = `id, card_id, updated_at, ${phase} as phase`;
  return `
    select (
      select to_hex(coalesce(bit_xor(hashtextextended(
        concat(i.id, i.phase, (select concat(state, error) from cards where id = i.card_id)), i.updated_at)), 0))
      from (select ${columns} from ${itemsIn(scope)} where ${OPEN}
        union all (${latestSettled(columns, scope)})) i
    ) as cursor from ${SCOPES}`;
}

export function listingStore(sql: Sql) {
  const cursorReaders = new Map<string, (scope: Scope) => Promise<string>>();

  return {
    cursor(scope: Scope) {
      const shape = `${conditionFor(scope)} ${scope.status}`;
      let read = cursorReaders.get(shape);
      if (!read) {
        const query = cursorQuery(scope);
        read = batched(async (scopes: Scope[]) => {
          const rows = await prepared<{ cursor: string }>(sql, query, JSON.stringify(scopes));
          return rows.map(({ cursor }) => cursor);
        }, WHOLE_SWEEP);
        cursorReaders.set(shape, read);
      }
      return read(scope);
    },

    /** One snapshot, so that no item is in both lists. A page ends at its count or at its size. */
    async page(scope: Scope, after: string) {
      const sized = (rows: string, order: string) => `
        select *, sum(bytes) over (order by ${order} rows unbounded preceding) - bytes < ${MAX.pageBytes} as fits
        from (${rows}) listed`;
      const columns = "id, updated_at, content_bytes + state_bytes as bytes";
      const open = `select ${columns} from ${itemsIn(scope)} where ${OPEN} and id > $2
        order by id limit ${MAX.openPage + 1}`;
      const [page] = await prepared<Page>(
        sql,
        `select o.*, d.* from ${SCOPES}, lateral (
           select array_agg(id order by id) filter (where fits) as open, count(*) as found,
             sum(bytes) filter (where fits) as "openBytes"
           from (${sized(open, "id")}) s) o, lateral (
           select array_agg(id order by updated_at desc) as settled, sum(bytes) as "settledBytes"
           from (${sized(latestSettled(columns, scope), "updated_at desc")}) s where fits) d`,
        JSON.stringify([scope]),
        after,
      );
      const ids = page?.open?.slice(0, MAX.openPage) ?? [];
      const bytes = page?.openBytes ?? 0;
      return ids.length < (page?.found ?? 0)
        ? { ids, bytes, nextPage: ids.at(-1) }
        : { ids: [...ids, ...(page?.settled ?? [])], bytes: bytes + (page?.settledBytes ?? 0) };
    },

    /** What the agent may see of an item is unchanged while this is. */
    updatedAt: batched(async (ids: string[]) => {
      const rows = await sql<{ at: number | null }[]>`
        select (select updated_at from items where id = wanted) as at from unnest(${ids}::text[]) wanted`;
      return rows.map(({ at }) => at);
    }, WHOLE_SWEEP),

    async oldestBlocking(agentId: number, session: string) {
      const [oldest] = await sql<{ id: string; key: string }[]>`
        select id, key from items
        where agent_id = ${agentId} and session = ${session} and phase in ('open', 'held') and blocking
        order by posted_at, id limit 1`;
      return oldest;
    },

    async dueItems(limit: number) {
      const rows = await sql<{ id: string }[]>`
        select id from items where due_at <= clock_ms() order by due_at limit ${limit}`;
      return rows.map(({ id }) => id);
    },
  };
}
