import type { Sql, TransactionSql } from "postgres";
import type { AuditEvent } from "./change.ts";

export interface AuditRow {
  id: number;
  at: number;
  itemId: string | null;
  event: AuditEvent;
}

/** For what changes outside a transition: inboxes, agents and tokens. */
export const recordEvent = (sql: Sql | TransactionSql, event: AuditEvent) =>
  sql`insert into audit (at, event) values (clock_ms(), ${JSON.stringify(event)}::text::json)`;

const PAGE_ROWS = 1000;
/** Events hold whole revisions, so a page also stops once it has passed this size. */
const PAGE_BYTES = 4 * 1024 * 1024;

export function auditStore(sql: Sql) {
  return {
    /** By time. One item's events keep the order of their commits, whatever the clock did. */
    async page({
      itemId,
      since = 0,
      after,
    }: {
      itemId?: string;
      since?: number;
      after?: Pick<AuditRow, "at" | "id">;
    }) {
      const { at, id } = after ?? { at: since, id: 0 };
      const [order, isWanted] =
        itemId === undefined
          ? [() => sql`at, id`, sql`(at, id) > (${at}::bigint, ${id}::bigint)`]
          : [() => sql`id`, sql`item_id = ${itemId} and id > ${id} and at >= ${since}`];
      const rows = await sql<(AuditRow & { found: number })[]>`
        select id, at, item_id as "itemId", event, found from (
          select *, count(*) over () as found, sum(size) over (order by ${order()}) - size as bytes_before from (
            select *, octet_length(event::text) as size from audit where ${isWanted}
            order by ${order()} limit ${PAGE_ROWS + 1}) candidates
        ) sized where bytes_before < ${PAGE_BYTES} order by ${order()} limit ${PAGE_ROWS}`;
      return { rows: rows as AuditRow[], more: rows.length < (rows[0]?.found ?? 0) };
    },
  };
}
