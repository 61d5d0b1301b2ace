import type { Fragment, Sql, TransactionSql } from "postgres";
import { MAX } from "../wire/bounds.ts";
import { batched, WHOLE_SWEEP } from "./batch.ts";

export interface DeliveryRef {
  id: string;
  agentId: number;
  itemId: string | null;
}

/** One session's mailbox, or with no session, all of the agent's. */
export interface Mailbox {
  agentId: number;
  session?: string;
  /** Only the sessions that this runner has claimed, and with `starts`, the starts that nobody has. */
  runner?: string;
  starts?: boolean;
}

const hasNoAgent = (sql: Sql | TransactionSql, row: Fragment) =>
  sql`exists (select from agents where id = ${row}.agent_id and deleted)`;

/** Whether the session of this item or delivery has ended for good. `isOverForGood`, as SQL. */
export const isBeyondReach = (sql: Sql | TransactionSql, row: Fragment) => sql`(
  ${hasNoAgent(sql, row)} or exists (
    select from sessions where agent_id = ${row}.agent_id and name = ${row}.session
      and ended and coalesce(state -> 'stoppedBy', state -> 'cutOff') is not null))`;

/** Whether the delivery `d` is unacknowledged, and may yet arrive. */
export const isOwed = (sql: Sql) => sql`(
  (d.in_mailbox or d.pushable)
  and not case when d.type = 'session.stop' then ${hasNoAgent(sql, sql`d`)} else ${isBeyondReach(sql, sql`d`)} end)`;

export function deliveryStore(sql: Sql) {
  const mailboxReader = (oneSession: boolean) =>
    batched(async (mailboxes: Mailbox[]) => {
      const rows = await sql<{ mail: DeliveryRef[] | null }[]>`
        select (
          select json_agg(mail) from (
            select d.id, d.agent_id as "agentId", d.item_id as "itemId" from deliveries d
            where d.agent_id = w."agentId" and d.in_mailbox ${oneSession ? sql`and d.session = w.session` : sql``}
              and (
                select (not s.ended or d.type = 'session.stop') and (w.runner is null or s.runner = w.runner
                  or w.starts and s.runner is null and d.type = 'session.start')
                from sessions s where s.agent_id = d.agent_id and s.name = d.session)
            order by d.position limit ${MAX.deliveriesListed}) mail
        ) as mail
        from json_to_recordset(${JSON.stringify(mailboxes)}::text::json) 
          w ("agentId" integer, session text, runner text, starts boolean)`;
      return rows.map(({ mail }) => mail ?? []);
    }, WHOLE_SWEEP);
  const ofSession = mailboxReader(true);
  const ofAgent = mailboxReader(false);

  return {
    inMailbox: (mailbox: Mailbox) => (mailbox.session === undefined ? ofAgent : ofSession)(mailbox),

    /** Limited per agent, so that one agent's backlog cannot crowd out another's. */
    due: (perAgent: number) => sql<DeliveryRef[]>`
      select d.id, a.id as "agentId", d.item_id as "itemId" from agents a, lateral (
        select id, item_id from deliveries where agent_id = a.id and due_at <= clock_ms()
        order by due_at limit ${perAgent}) d`,
  };
}
