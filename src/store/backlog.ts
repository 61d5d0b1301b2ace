import type { Sql } from "postgres";
import { isOwed } from "./deliveries.ts";

export interface Backlog {
  openItems: number;
  oldestOpenSeconds: number;
  /** Being pushed, or waiting for their next attempt. */
  webhooks: number;
  /** Not yet acknowledged by any route, leaving out those that can never arrive. */
  deliveries: number;
  cards: number;
  failedCards: number;
}

export async function readBacklog(sql: Sql) {
  const [backlog] = await sql<[Backlog]>`
    select * from
      (select count(*) as "openItems", coalesce((clock_ms() - min(posted_at)) / 1000, 0) as "oldestOpenSeconds"
        from items where phase in ('open', 'held')) items,
      (select count(*) as deliveries, count(due_at) as webhooks from deliveries d where ${isOwed(sql)}) deliveries,
      (select count(*) filter (where state <> 'failed') as cards, count(*) filter (where state = 'failed') as "failedCards"
        from cards where due_at is not null) cards`;
  return backlog;
}
