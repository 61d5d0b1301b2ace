import type { Sql } from "postgres";
import { batched } from "./batch.ts";
import { prepared } from "./database.ts";
import { type CardRecord, type Note, PRIORITY, type Priority } from "./records.ts";

/** Longer than the Slack calls that a painter makes between two reports. */
export const CARD_LEASE_MS = 25_000;

export interface PendingNote {
  id: number;
  note: Note;
  partsSent: number;
  /** In a digest's thread, the title of the item that it is about. */
  about: string | null;
}

export interface NextInLane {
  id: string;
  inboxId: number;
  agentId: number | null;
  priority: Priority;
  /** Where it would post. Null in the lane of edits. */
  channel: string | null;
}

export interface Report {
  /** The card as its painter has it, under the painter's lease. */
  card: CardRecord;
  sentNote?: number;
  /** A note of which one more part was sent, and not the last. */
  sentPartOf?: number;
  /** Gives the lease up and has the card looked at again this much later. */
  retryInMs?: number;
  /** It is only a note that must wait, so a repaint goes ahead. */
  noteWaits?: boolean;
  /** Keeps the lease even if no work is left. */
  keep?: boolean;
}

/** `card.lease` is null once the card needs nothing more from this painter. */
export interface Progress {
  card: CardRecord;
  note: PendingNote | null;
}

// A change that adds a note locks the card too, but our snapshot may predate it. Comparing xmin catches that:
// the locked row is then newer than the one in the snapshot, and the painter keeps its lease for another look.
const REPORT = `
  with report as (
    select * from json_to_recordset($1::text::json) r (id text collate "C", lease text, state text, error text,
      channel text, ts text, shown json, drawn integer, failures integer, in_doubt boolean, sent_note bigint, sent_part_of bigint,
      retry_in_ms bigint, note_waits boolean, keep boolean, priority smallint, wanted integer)
  ), held as (
    select r.*, next.note, case when r.retry_in_ms is not null
      then r.note_waits and c.wanted > r.drawn or c.priority < r.priority
        or r.state = 'failed' and c.wanted > r.wanted
      else r.keep or c.wanted > r.drawn or next.note is not null
        or c.xmin <> (select xmin from cards where id = r.id) end as goes_on
    from report r
    join cards c on c.id = r.id and c.lease = r.lease and c.id = any ($2)
    left join lateral (
      select json_build_object('id', id, 'note', note,
        'partsSent', parts_sent + (id is not distinct from r.sent_part_of)::integer, 'about',
        (select content ->> 'title' from items i where i.id = item_id and item_id <> r.id)) as note from notes
      where card_id = r.id and id is distinct from r.sent_note order by id limit 1
    ) next on true
    order by r.id for no key update of c
  ), sent as (
    delete from notes n using held h where h.sent_note is not null and n.card_id = h.id and n.id = h.sent_note
  ), partly_sent as (
    update notes n set parts_sent = parts_sent + 1 from held h
    where h.sent_part_of is not null and n.card_id = h.id and n.id = h.sent_part_of
  )
  update cards c set state = h.state, error = h.error, channel = h.channel, ts = h.ts, shown = h.shown,
    drawn = h.drawn, failures = h.failures,
    in_doubt = h.in_doubt and (h.goes_on or h.retry_in_ms is not null),
    tried_at = case when h.in_doubt then c.tried_at else clock_ms() end,
    lease = case when h.goes_on then c.lease end,
    due_at = clock_ms() + case when h.goes_on then ${CARD_LEASE_MS} else h.retry_in_ms end
  from held h where c.id = h.id and c.id = any ($2)
  returning card_json(c) as card, h.note`;

export function cardStore(sql: Sql, byKeys: Sql) {
  const report = batched(async (reports: Report[]) => {
    const rows = reports.map(({ card, sentNote, sentPartOf, retryInMs, noteWaits, keep }) => ({
      id: card.id,
      lease: card.lease,
      state: card.state,
      error: card.error,
      channel: card.channel,
      ts: card.ts,
      shown: card.shown,
      drawn: card.drawn,
      failures: card.failures,
      in_doubt: card.inDoubt,
      sent_note: sentNote,
      sent_part_of: sentPartOf,
      retry_in_ms: retryInMs,
      note_waits: noteWaits ?? false,
      keep: keep ?? false,
      priority: card.priority,
      wanted: card.wanted,
    }));
    const results = await prepared<Progress>(
      byKeys,
      REPORT,
      JSON.stringify(rows),
      rows.map(({ id }) => id),
    );
    const byId = new Map(results.map((progress) => [progress.card.id, progress]));
    return reports.map(({ card }) => byId.get(card.id));
  });

  return {
    /** Records what a painter did and says what is left. Undefined if the lease has passed to another. */
    report,

    /** A lease that ran out leaves in doubt whatever its holder was sending. */
    async claimDue(lease: string, limit: number, onlyId?: string) {
      const rows = await sql<{ card: CardRecord }[]>`
        update cards c set lease = ${lease}, due_at = clock_ms() + ${CARD_LEASE_MS},
          in_doubt = in_doubt or lease is not null,
          tried_at = case when in_doubt or lease is not null then tried_at else clock_ms() end
        where id = any (array(
          select id from cards where due_at <= clock_ms() ${onlyId ? sql`and id = ${onlyId}` : sql``}
          order by due_at limit ${limit} for no key update skip locked))
        returning card_json(c) as card`;
      return rows.map(({ card }) => card);
    },

    /** The turns are the inboxes and agents that have had one lately, most recent last. A new digest goes first, its thread last. */
    nextInLanes: (inboxTurns: number[], agentTurns: number[]) => sql<NextInLane[]>`
      select distinct on (channel) id, inbox_id as "inboxId", agent_id as "agentId", priority, channel from (
        select id, inbox_id, agent_id, priority, kind, ts, case
          when ts is null then (select settings ->> 'channel' from inboxes where id = inbox_id)
          when drawn = wanted then channel end as channel
        from cards where due_at <= clock_ms()) due
      order by channel, priority, array_position(${inboxTurns}::integer[], inbox_id) nulls first,
        case when kind <> 'digest' then 1 when ts is null then 0 else 2 end,
        array_position(${agentTurns}::integer[], agent_id) nulls first, ts is not null, id`,

    /** For a card that a person has just deleted, or found to be stale. */
    async markBehind(id: string) {
      await sql`
        update cards set wanted = wanted + 1, priority = ${PRIORITY.click},
          due_at = case when lease is null then clock_ms() else due_at end
        where id = ${id}`;
    },

    async countNotes(id: string) {
      return (await sql`select from notes where card_id = ${id}`).count;
    },

    /** For when whatever made Slack refuse a channel may have been mended, even as a call was being refused. */
    async retryFailed() {
      await sql`
        update cards set wanted = wanted + 1, due_at = case when lease is null then clock_ms() else due_at end
        where due_at > clock_ms() and (state = 'failed' or kind <> 'announcement' and ts is null and lease is not null)`;
    },

    async findByMessage(channel: string, ts: string) {
      const [card] = await sql<Pick<CardRecord, "id" | "kind" | "ts">[]>`
        select id, kind, ts from cards where ts = ${ts} and channel = ${channel}`;
      return card;
    },

    async find(id: string) {
      const [card] = await sql<
        Pick<CardRecord, "id" | "kind" | "ts">[]
      >`select id, kind, ts from cards where id = ${id}`;
      return card;
    },

    /** Where the cards of live sessions and open items are, for catching up on their threads. */
    openThreads: () => sql<{ channel: string; ts: string }[]>`
      select c.channel, c.ts from (
        select id, rank from items where phase in ('open', 'held')
        union all
        select t.id, 0 from starts t join sessions s on s.agent_id = t.agent_id and s.name = t.session
        where not s.ended
      ) live join cards c using (id) where c.ts is not null order by rank, id desc`,
  };
}
