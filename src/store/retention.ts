import type { Sql } from "postgres";
import { lockSessions } from "./commit.ts";
import { isOwed } from "./deliveries.ts";

const DAY_MS = 86_400_000;
const FAREWELL_MS = 7 * DAY_MS;
/** Small, so that no commit waits long behind a batch. */
const BATCH = 200;

export function retentionStore(sql: Sql) {
  /** Settled for long enough, with nothing left to deliver, draw or say. */
  const prunable = () => sql`
    phase not in ('open', 'held')
    and not exists (select from deliveries d where d.item_id = i.id and ${isOwed(sql)})
    and not exists (select from cards c where c.id = i.card_id and c.due_at is not null)`;

  return {
    /** Deletes one batch of items past their inbox's retentionDays. Says whether there may be more. */
    async pruneItems() {
      const old = await sql<{ id: string; version: number; agentId: number; session: string }[]>`
        select i.* from inboxes b, lateral (
          select id, version, agent_id as "agentId", session from items i
          where inbox_id = b.id and ${prunable()}
            and updated_at < clock_ms() - (b.settings ->> 'retentionDays')::bigint * ${DAY_MS}
          order by updated_at limit ${BATCH}) i
        where b.settings ? 'retentionDays' limit ${BATCH}`;
      if (old.length === 0) return false;

      await sql.begin(async (transaction) => {
        await lockSessions(transaction, old);
        await transaction`select set_config('askwire.erasing', 'on', true)`;
        // An event's id is kept, so that a late report of the event still makes no card.
        const cards = await transaction<{ id: string }[]>`
          with pruned as (
            delete from items i
            using unnest(${old.map(({ id }) => id)}::text[], ${old.map(({ version }) => version)}::integer[]) seen (id, version)
            where i.id = seen.id and i.version = seen.version and ${prunable()} returning i.id, i.card_id
          ), receipts as (
            delete from receipts where item_id = any (array(select id from pruned)) and key not like 'event %'
          ), trail as (delete from audit where item_id = any (array(select id from pruned)))
          select distinct card_id as id from pruned`;
        await transaction`
          delete from cards c where id = any (${cards.map(({ id }) => id)}::text[])
            and not exists (select from items where card_id = c.id and card_id <> id)`;
      });
      return old.length === BATCH;
    },

    /** A delivery about what an admin took away has no item or start to be deleted with. */
    async pruneFarewells() {
      await sql`
        delete from deliveries where item_id is null and start_id is null
          and (state -> 'body' ->> 'timestamp')::timestamptz < to_timestamp((clock_ms() - ${FAREWELL_MS}) / 1000)`;
    },

    /** An upload has a day in which to be used, and then lasts as long as an item shows it. */
    async pruneFiles() {
      await sql`
        delete from files where id = any (array(
          select id from files where uploaded_at < clock_ms() - ${DAY_MS}
          except select unnest(file_ids) from items where file_ids is not null
          limit ${BATCH}))`;
    },
  };
}
