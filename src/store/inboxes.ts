import type { Sql } from "postgres";
import { DEFAULT_RULES, type InboxSettings } from "../wire/inbox.ts";
import { Refusal } from "../wire/refusals.ts";
import { recordEvent } from "./audit.ts";
import type { InboxRecord, Note } from "./records.ts";

interface InboxRow {
  id: number;
  name: string;
  settings: InboxSettings;
}

const recordOf = ({ id, name, settings }: InboxRow): InboxRecord => ({
  id,
  name,
  rules: { ...DEFAULT_RULES, ...settings },
});

export interface InboxEdit {
  settings: InboxSettings;
  /** Said in the inbox's conversation, under the id of a card of its own. */
  announcement?: { cardId: string; note: Note };
}

export function inboxStore(sql: Sql) {
  return {
    list: async () => (await sql<InboxRow[]>`select * from inboxes order by name`).map(recordOf),

    find: async (name: string) =>
      (await sql<InboxRow[]>`select * from inboxes where name = ${name}`).map(recordOf)[0],

    findById: async (id: number) =>
      (await sql<InboxRow[]>`select * from inboxes where id = ${id}`).map(recordOf)[0],

    /** Creates or changes an inbox. `edit` gets the settings as they stand, under a lock. */
    save: (name: string, edit: (before?: InboxSettings) => InboxEdit | Refusal) =>
      sql.begin(async (transaction) => {
        await transaction`select pg_advisory_xact_lock(hashtextextended(${`inbox ${name}`}, 0))`;
        const [before] = await transaction<InboxRow[]>`select * from inboxes where name = ${name}`;
        const edited = edit(before?.settings);
        if (edited instanceof Refusal) return edited;
        const { settings, announcement } = edited;
        const [saved] = await transaction<[InboxRow]>`
          insert into inboxes (name, settings) values (${name}, ${JSON.stringify(settings)}::text::jsonb)
          on conflict (name) do update set settings = excluded.settings returning *`;
        if (announcement) {
          await transaction`
            insert into cards (id, inbox_id, kind, wanted, due_at)
            values (${announcement.cardId}, ${saved.id}, 'announcement', 0, clock_ms())`;
          await transaction`
            insert into notes (card_id, note)
            values (${announcement.cardId}, ${JSON.stringify(announcement.note)}::text::json)`;
        }
        await recordEvent(transaction, { type: "inbox.saved", inbox: name, settings });
        return recordOf(saved);
      }),

    /** Takes its items, cards, deliveries and their audit trail with it. Gives the id it had. */
    remove: (name: string) =>
      sql.begin(async (transaction) => {
        const [removed] = await transaction<{ id: number }[]>`
          delete from inboxes where name = ${name} returning id`;
        if (!removed) return undefined;
        await transaction`select set_config('askwire.erasing', 'on', true)`;
        await transaction`delete from audit where inbox_id = ${removed.id}`;
        await transaction`update agents set inboxes = array_remove(inboxes, ${name}) where ${name} = any (inboxes)`;
        await recordEvent(transaction, { type: "inbox.deleted", inbox: name });
        return removed.id;
      }),
  };
}
