import type { Sql } from "postgres";
import { DEFAULT_RULES, type InboxSettings } from "../wire/inbox.ts";
import { Refusal } from "../wire/refusals.ts";
import { recordEvent } from "./audit.ts";
import { cutOffStarts, failAsks, type Farewells } from "./cut-off.ts";
import { despiteDeadlocks } from "./deadlocks.ts";
import type { InboxRecord, Note } from "./records.ts";

interface InboxRow {
  id: number;
  name: string;
  settings: Omit<InboxSettings, "plan">;
  hasPlan: boolean;
}

const recordOf = ({ settings, ...row }: InboxRow): InboxRecord => ({
  ...row,
  rules: { ...DEFAULT_RULES, ...settings },
});

/** The fields of audit events that hold what an agent or a person wrote. */
const WRITTEN_FIELDS = ["content", "text", "note", "choices", "values", "default", "reason"];

/** Where a message is in Slack. */
export interface Place {
  channel: string;
  ts: string;
}

export interface InboxEdit {
  settings: InboxSettings;
  /** Each is said under the id of a card of its own. */
  announcements: { cardId: string; note: Note }[];
}

export function inboxStore(sql: Sql) {
  const columns = () => sql`id, name, settings, plan is not null as "hasPlan"`;

  return {
    list: async () => (await sql<InboxRow[]>`select ${columns()} from inboxes order by name`).map(recordOf),

    find: async (name: string) =>
      (await sql<InboxRow[]>`select ${columns()} from inboxes where name = ${name}`).map(recordOf)[0],

    findById: async (id: number) =>
      (await sql<InboxRow[]>`select ${columns()} from inboxes where id = ${id}`).map(recordOf)[0],

    /** Creates or changes an inbox. `edit` gets the settings as they stand, under a lock. */
    save: (name: string, edit: (before?: InboxSettings) => InboxEdit | Refusal) =>
      despiteDeadlocks(sql, async (transaction) => {
        await transaction`select pg_advisory_xact_lock(hashtextextended(${`inbox ${name}`}, 0))`;
        const [before] = await transaction<{ settings: InboxSettings; plan: string | null }[]>`
          select settings, plan from inboxes where name = ${name} for no key update`;
        const edited = edit(before && { ...before.settings, plan: before.plan ?? undefined });
        if (edited instanceof Refusal) return edited;
        const {
          announcements,
          settings: { plan = null, ...settings },
        } = edited;
        const [saved] = await transaction<[InboxRow]>`
          insert into inboxes as b (name, settings, plan, plan_revision)
          values (${name}, ${JSON.stringify(settings)}::text::jsonb, ${plan}, ${plan === null ? 0 : 1})
          on conflict (name) do update set settings = excluded.settings, plan = excluded.plan,
            former_channels = array(select unnest(b.former_channels || (b.settings ->> 'channel'))
              except select excluded.settings ->> 'channel'),
            plan_revision = b.plan_revision + (b.plan is distinct from excluded.plan)::integer
          returning ${columns()}`;
        for (const announcement of announcements) {
          await transaction`
            insert into cards (id, inbox_id, kind, priority, wanted, due_at)
            values (${announcement.cardId}, ${saved.id}, 'announcement', 1, 0, clock_ms())`;
          await transaction`
            insert into notes (card_id, note)
            values (${announcement.cardId}, ${JSON.stringify(announcement.note)}::text::json)`;
        }
        if (before && before.settings.quorum !== settings.quorum) {
          // These cards say how many approvals it takes.
          await transaction`
            update cards set wanted = wanted + 1, due_at = coalesce(due_at, clock_ms()) where id in (
              select id from items
              where inbox_id = ${saved.id} and phase = 'open' and content -> 'response' ->> 'type' = 'approval')`;
        }
        await recordEvent(transaction, { type: "inbox.saved", inbox: name, settings });
        return { ...recordOf(saved), plan };
      }),

    /**
     * Takes its items, plan, starts and deliveries with it. The audit trail keeps who did what, but none of their words.
     * Gives the messages in Slack that still ask for something, or undefined if there is no such inbox.
     */
    remove: (name: string, farewells: Farewells) =>
      despiteDeadlocks(sql, async (transaction) => {
        // The lock keeps out any new card, and so any new start or item.
        const [removed] = await transaction<{ id: number }[]>`
          select id from inboxes where name = ${name} for update`;
        if (!removed) return undefined;
        const asking = await transaction<Place[]>`
          select channel, ts from cards where ts is not null and id in (
            select card_id from items where inbox_id = ${removed.id} and phase in ('open', 'held')
            union all
            select t.id from starts t join sessions s on s.agent_id = t.agent_id and s.name = t.session
            where t.inbox_id = ${removed.id} and not s.ended)
          order by ts desc`;
        await cutOffStarts(transaction, transaction`b.id = ${removed.id}`, "inbox-deleted", farewells);
        await failAsks(transaction, removed.id, farewells);
        // A stop that has not arrived yet must outlive its start.
        await transaction`
          update deliveries set start_id = null where type = 'session.stop' and (in_mailbox or pushable)
            and start_id in (select id from starts where inbox_id = ${removed.id})`;
        await transaction`delete from inboxes where id = ${removed.id}`;
        await transaction`delete from items where inbox_id = ${removed.id} and phase in ('open', 'held')`;
        await transaction`delete from items where inbox_id = ${removed.id} and phase not in ('open', 'held')`;
        await transaction`select set_config('askwire.erasing', 'on', true)`;
        await transaction`
          update audit set event = (event::jsonb - ${WRITTEN_FIELDS}::text[])::json where inbox_id = ${removed.id}`;
        await transaction`update agents set inboxes = array_remove(inboxes, ${name}) where ${name} = any (inboxes)`;
        await recordEvent(transaction, { type: "inbox.deleted", inbox: name });
        return [...asking];
      }),
  };
}
