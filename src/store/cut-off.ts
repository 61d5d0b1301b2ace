import type { Fragment, TransactionSql } from "postgres";
import type { Delivery } from "../wire/delivery.ts";
import type { CutOff } from "../wire/session.ts";
import { recordEvent } from "./audit.ts";
import { lockSessions } from "./commit.ts";
import { isBeyondReach } from "./deliveries.ts";
import type { DeliveryState } from "./records.ts";

// What an admin's change does to the sessions and asks that stood on what it takes away, in its own transaction.

interface Addressee {
  agentId: number;
  session: string;
}

/** A word that outlives what it is about: it belongs to no item and no start. */
interface Farewell extends Addressee {
  body: Delivery;
}

interface LostAsk extends Addressee {
  id: string;
  key: string;
  revision: number;
}

/** Words the deliveries. `now` is the database's clock. */
export interface Farewells {
  stop(to: Addressee, cause: CutOff, now: number): Farewell;
  lostAsk(ask: LostAsk, now: number): Farewell;
}

/** Each is due at once, and the courier parks those that have no webhook. */
async function send(sql: TransactionSql, farewells: Farewell[]) {
  const rows = farewells.map(({ agentId, session, body }) => {
    const state: DeliveryState = { body, inMailbox: true, failures: 0 };
    return { id: body.id, agent_id: agentId, session, type: body.type, state };
  });
  await sql`
    insert into deliveries (id, agent_id, session, type, version, state, in_mailbox, pushable, due_at)
    select id, agent_id, session, type, 1, state, true, true, clock_ms()
    from json_populate_recordset(null::deliveries, ${JSON.stringify(rows)}::text::json)`;
}

/**
 * Ends started sessions for good. `which` is a condition on the agent `a` and the inbox `b`.
 * With `farewells`, whoever may be running one is told to stop.
 */
export async function cutOffStarts(
  sql: TransactionSql,
  which: Fragment,
  cause: CutOff,
  farewells?: Farewells,
) {
  const started = sql`
    starts t join inboxes b on b.id = t.inbox_id join agents a on a.id = t.agent_id
    join sessions s on s.agent_id = t.agent_id and s.name = t.session`;
  // Or a claim could pass its check now, and run a session that is told nothing.
  await lockSessions(
    sql,
    await sql<
      Addressee[]
    >`select s.agent_id as "agentId", s.name as session from ${started} where ${which} and not s.ended`,
  );
  type Row = Addressee & { agent: string; inbox: string; wasLive: boolean; isTaken: boolean; now: number };
  const sessions = await sql<Row[]>`
    with found as (
      select s.agent_id, s.name, a.name as agent, b.name as inbox, not s.ended as was_live,
        s.state ->> 'state' = 'running' or coalesce(s.state ->> 'webhookUrl', a.webhook_url) is not null as is_taken
      from ${started}
      where ${which} and s.state -> 'stoppedBy' is null and s.state -> 'cutOff' is null
      for no key update of s)
    update sessions s set ended = true, version = version + 1,
      state = (state::jsonb || jsonb_build_object('cutOff', ${cause}::text)
        || case when was_live then '{"state": "ended"}' else '{}' end::jsonb)::json
    from found f where s.agent_id = f.agent_id and s.name = f.name
    returning s.agent_id as "agentId", s.name as session, agent, inbox, was_live as "wasLive", is_taken as "isTaken",
      clock_ms() as now`;
  if (sessions.length === 0) return;

  // Of those that had ended before, only one with a kept answer has a card that now says something else.
  await sql`
    select refresh_session("agentId", session, true)
    from json_to_recordset(${JSON.stringify(sessions)}::text::json) s ("agentId" integer, session text, "wasLive" boolean)
    where "wasLive" or exists (
      select from deliveries d
      where d.agent_id = s."agentId" and d.session = s.session and (in_mailbox or pushable) and item_id is not null)`;
  const live = sessions.filter(({ wasLive }) => wasLive);
  for (const { agent, inbox, session } of live)
    await recordEvent(sql, { type: "session.changed", inbox, agent, session, state: "ended", cause });
  const taken = live.filter(({ isTaken }) => isTaken);
  if (farewells)
    await send(
      sql,
      taken.map((each) => farewells.stop(each, cause, each.now)),
    );
}

/** Tells each session that awaits an outcome from this inbox, and has not seen one, that none will come. */
export async function failAsks(sql: TransactionSql, inboxId: number, farewells: Farewells) {
  const asks = await sql<(LostAsk & { now: number })[]>`
    select i.id, i.key, (i.state ->> 'revision')::integer as revision, i.agent_id as "agentId", i.session,
      clock_ms() as now
    from (
      select id from items where inbox_id = ${inboxId} and phase in ('open', 'held') and blocking
      union all
      select i.id from deliveries d join items i on i.id = d.item_id and i.delivery_id = d.id
      where i.inbox_id = ${inboxId} and d.in_mailbox and i.state -> 'read' is null
        and d.state -> 'exposed' is null and d.state -> 'attempt' is null
    ) awaited join items i using (id)
    where not ${isBeyondReach(sql, sql`i`)}`;
  await send(
    sql,
    asks.map((ask) => farewells.lostAsk(ask, ask.now)),
  );
}
