import type { Sql } from "postgres";
import type { CardRecord } from "./records.ts";
import { rollUpFloods } from "./roll-up.ts";

const NAMED = 5;
const MAX_MENTIONS = 10;

/** What a digest's card shows. */
export interface DigestRecord {
  card: CardRecord;
  target: string;
  total: number;
  waiting: number;
  held: number;
  urgent: number;
  urgentTitles: string[];
  /** Those with the most waiting, and how many there are in all. */
  agents: { name: string; waiting: number }[];
  agentCount: number;
  mentions: string[];
}

/** Open asks whose content, metadata and rules all match. */
export interface LikeAsks {
  asks: [itemId: string, round: string][];
  agents: string[];
  /** How many such groups there are. */
  groups: number;
}

export function digestStore(sql: Sql) {
  const membersOf = (id: string) => sql`items where card_id = ${id} and card_id <> id`;

  return {
    rollUpFloods: (newDigestId: () => string) => rollUpFloods(sql, newDigestId),

    async find(id: string) {
      const [digest] = await sql<DigestRecord[]>`
        with member as (select id, phase, urgent, agent_id from ${membersOf(id)}),
          open as (select * from member where phase = 'open')
        select card_json(c) as card, b.settings ->> 'channel' as target,
          (select count(*) from member) as total, (select count(*) from open) as waiting,
          (select count(*) from member where phase = 'held') as held,
          (select count(*) from open where urgent) as urgent,
          array(select (select content ->> 'title' from items where id = o.id)
            from (select id from open where urgent order by id limit ${NAMED}) o) as "urgentTitles",
          coalesce((select json_agg(most) from (
            select (select name from agents where id = agent_id), count(*) as waiting from open
            group by agent_id order by 2 desc, 1 limit ${NAMED}) most), '[]') as agents,
          (select count(distinct agent_id) from open) as "agentCount",
          array(select distinct json_array_elements_text(i.state -> 'mentions')
            from (select id from open order by id limit 50) o join items i using (id)
            order by 1 limit ${MAX_MENTIONS}) as mentions
        from cards c join inboxes b on b.id = c.inbox_id where c.id = ${id}`;
      return digest;
    },

    /** What still waits for this person, most pressing first; then the approvals that they can only decline. */
    likeAsks: (id: string, userId: string, offset: number, limit: number) => sql<LikeAsks[]>`
      select groups,
        (select json_agg(json_build_array(id, state ->> 'round') order by id) from items where id = any (ids)) as asks,
        array(select name from agents where id = any (agent_ids) order by name) as agents
      from (
        select array_agg(id) as ids, array_agg(distinct agent_id) as agent_ids, count(*) over () as groups
        from (
          select id, agent_id, likeness, rank, is_notice, ${userId} = any (not_awaited) as is_spent
          from ${membersOf(id)} and phase = 'open') open
        where not (is_spent and is_notice)
        group by likeness, is_spent order by is_spent, min(rank), min(id) offset ${offset} limit ${limit}) page`,

    /** First those that still offer Undo or Retry, since they have no card to offer it on. */
    async latestSettled(id: string, limit: number) {
      const rows = await sql<{ id: string }[]>`
        select id from ${membersOf(id)} and phase <> 'open'
        order by due_at desc nulls last,
          exists (select from deliveries d where d.id = delivery_id and in_mailbox and not pushable) desc,
          updated_at desc
        limit ${limit}`;
      return rows.map((row) => row.id);
    },

    async notToldOfFailure(id: string) {
      const rows = await sql<{ id: string }[]>`
        select id from ${membersOf(id)} and phase = 'open' and state ->> 'cardFailureReported' is null`;
      return rows.map((row) => row.id);
    },
  };
}
