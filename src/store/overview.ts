import type { Sql } from "postgres";

/** One person's place in the inboxes whose conversations they are in. */
export interface Outlook {
  userId: string;
  /** The person and their groups. */
  ids: string[];
  /** Inboxes whose asks they may answer. */
  answering: number[];
  /** Inboxes whose notices they may acknowledge, which include those. */
  watching: number[];
  /** Inboxes that they can see. */
  seeing: number[];
  /** Those of them that may have cards in a former conversation, which the person is not in. */
  partlySeeing: number[];
  /** The conversations that they are in, present and former ones of those inboxes. */
  conversations: string[];
}

const LONGEST_HOLD_MS = 300_000;

export function overviewStore(sql: Sql) {
  return {
    /** By inbox, for those that have moved. */
    async formerConversations() {
      const rows = await sql<{ id: number; former: string[] }[]>`
        select id, former_channels as former from inboxes where former_channels <> '{}'`;
      return new Map(rows.map(({ id, former }) => [id, former]));
    },

    /** The user groups that open items name as their responders. */
    async groupsNamedIn(inboxIds: number[]) {
      const rows = await sql<{ id: string }[]>`
        select distinct responder as id from (
          select distinct responders from awaiting_items
          where inbox_id = any (${inboxIds}::integer[]) and responders is not null
        ) lists, unnest(responders) responder where responder like 'S%'`;
      return rows.map(({ id }) => id);
    },

    /** What waits for a person, most pressing first, and what was settled lately. */
    async forPerson(outlook: Outlook, limits: { waiting: number; settled: number }) {
      // Looking at each item's card would be most of the work, so it is done only where it can matter.
      const isSeen = () => sql`(inbox_id <> all (${outlook.partlySeeing}::integer[]) or coalesce(
        (select shown ->> 'target' from cards where id = card_id) = any (${outlook.conversations}::text[]), true))`;
      const [lists] = await sql<[{ waiting: string[]; waitingTotal: number; settled: string[] }]>`
        with waiting as materialized (
          select id, rank, posted_at from awaiting_items
          where inbox_id = any (${outlook.watching}::integer[])
            and (is_notice or inbox_id = any (${outlook.answering}::integer[]))
            and (responders is null or responders && ${outlook.ids}::text[])
            and ${outlook.userId} <> all (not_awaited) and ${isSeen()}
        )
        select
          array(select id from waiting order by rank, posted_at limit ${limits.waiting}) as waiting,
          (select count(*) from waiting) as "waitingTotal",
          array(select id from (
            -- A held answer is due within the longest hold, which finds it without reading the open items again.
            select id, due_at as at from items
            where due_at <= clock_ms() + ${LONGEST_HOLD_MS} and phase = 'held'
              and inbox_id = any (${outlook.seeing}::integer[]) and ${isSeen()}
            union all
            select latest.* from unnest(${outlook.seeing}::integer[]) inbox, lateral (
              select id, updated_at from items where inbox_id = inbox and phase not in ('open', 'held')
                and ${isSeen()}
              order by updated_at desc limit ${limits.settled}) latest
          ) recent order by at desc limit ${limits.settled}) as settled`;
      return lists;
    },
  };
}
