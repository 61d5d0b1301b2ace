import type { Sql, TransactionSql } from "postgres";
import { lockSessions } from "./commit.ts";
import { type Note, PRIORITY } from "./records.ts";

/** More cards than this waiting for one channel are a flood. As many urgent ones keep cards of their own. */
const MAX_WAITING = 10;
/** While a flood lasts, fewer are left behind, so that its last asks are not the ones to wait longest. */
const MAX_WAITING_IN_FLOOD = 3;
const FLOOD_LASTS_MS = 10_000;
/** An older digest is too far up the channel for anyone to notice that it has grown. */
const DIGEST_TAKES_MORE_MS = 60_000;
const MAX_PER_ROLL = 500;
const MAX_MENTIONED = 20;

interface Waiting {
  id: string;
  inboxId: number;
  agentId: number;
  session: string;
  urgent: boolean;
}

/** Moves the items that flood a channel from cards of their own onto a digest. Says whether it moved any. */
export async function rollUpFloods(sql: Sql, newDigestId: () => string) {
  const flooded = await sql<{ inboxIds: number[] }[]>`
    select array_agg(distinct c.inbox_id) as "inboxIds" from cards c join inboxes b on b.id = c.inbox_id
    where c.due_at is not null and c.kind = 'item' and c.ts is null and c.drawn < c.wanted
    group by b.settings ->> 'channel'
    having count(*) > case when exists (
      select from cards where inbox_id = any (array_agg(c.inbox_id)) and rolled_at > clock_ms() - ${FLOOD_LASTS_MS}
    ) then ${MAX_WAITING_IN_FLOOD}::integer else ${MAX_WAITING} end`;

  let moved = 0;
  for (const { inboxIds } of flooded) {
    // A card that is in doubt may be in Slack already, so it stays a card.
    const waiting = await sql<Waiting[]>`
      select i.id, i.inbox_id as "inboxId", i.agent_id as "agentId", i.session, i.urgent
      from cards c join items i using (id)
      where c.due_at is not null and c.inbox_id = any (${inboxIds}::integer[]) and c.ts is null
        and c.drawn < c.wanted and c.lease is null and not c.in_doubt
      order by i.urgent desc, i.id limit ${MAX_PER_ROLL}`;
    const overflow = waiting.filter(({ urgent }, position) => !urgent || position >= MAX_WAITING);
    for (const inboxId of new Set(overflow.map((each) => each.inboxId))) {
      const items = overflow.filter((each) => each.inboxId === inboxId);
      moved += await sql.begin((transaction) => roll(transaction, inboxId, items, newDigestId()));
    }
  }
  return moved > 0;
}

async function roll(sql: TransactionSql, inboxId: number, items: Waiting[], newId: string) {
  await sql`select pg_advisory_xact_lock(hashtextextended(${`digest ${inboxId}`}, 0))`;
  await lockSessions(sql, items);
  const [current] = await sql<{ id: string; ts: string | null }[]>`
    select id, ts from cards where inbox_id = ${inboxId} and rolled_at is not null
      and (ts is null or ts::numeric * 1000 > clock_ms() - ${DIGEST_TAKES_MORE_MS}
        and shown ->> 'target' = (select settings ->> 'channel' from inboxes where id = inbox_id))
    order by rolled_at desc limit 1 for no key update`;
  const free = await sql<{ id: string }[]>`
    select id from cards where id = any (${items.map(({ id }) => id)}::text[])
      and ts is null and lease is null and not in_doubt for update skip locked`;
  if (free.length === 0) return 0;

  const ids = free.map(({ id }) => id);
  const digestId = current?.id ?? newId;
  const priority = items.some(({ urgent }) => urgent) ? PRIORITY.urgent : PRIORITY.normal;
  await sql`
    insert into cards as c (id, inbox_id, kind, priority, due_at, rolled_at)
    values (${digestId}, ${inboxId}, 'digest', ${priority}, clock_ms(), clock_ms())
    on conflict (id) do update set wanted = c.wanted + 1, rolled_at = excluded.rolled_at,
      priority = least(c.priority, excluded.priority),
      due_at = case when c.state = 'failed' and c.lease is null then excluded.due_at
        else coalesce(c.due_at, excluded.due_at) end`;
  await sql`
    with moved_items as (update items set card_id = ${digestId}, version = version + 1 where id = any (${ids}::text[]))
    update notes set card_id = ${digestId} where card_id = any (${ids}::text[])`;
  await sql`delete from cards where id = any (${ids}::text[])`;
  if (current?.ts) await mentionNewcomers(sql, current.id, ids);
  return ids.length;
}

/** The digest only gets edited from now on, and an edit notifies nobody. Each person is mentioned once. */
async function mentionNewcomers(sql: TransactionSql, digestId: string, itemIds: string[]) {
  const fresh = await sql<{ person: string }[]>`
    insert into receipts (key, inbox_id, detail)
    select distinct on (person) concat('mentioned ', card_id, ' ', person), inbox_id, to_json(person)
    from items, json_array_elements_text(state -> 'mentions') person where id = any (${itemIds}::text[])
    limit ${MAX_MENTIONED} on conflict do nothing returning detail as person`;
  if (fresh.length === 0) return;
  const people = fresh.map(({ person }) => person);
  const note: Note = { kind: "line", text: `${people.join(" ")}: this digest has asks for you.`, people };
  await sql`insert into notes (card_id, note) values (${digestId}, ${JSON.stringify(note)}::text::json)`;
}
