import type { Sql } from "postgres";
import { DEFAULT_RULES } from "../wire/inbox.ts";
import { batched } from "./batch.ts";
import { prepared } from "./database.ts";
import type { ItemSituation, Situation } from "./records.ts";

/** What a look-up may name. Each way of finding a situation uses some of these. */
interface Wanted {
  id?: string;
  agent_id?: number;
  session?: string;
  key?: string;
  inbox?: string;
  inbox_is_named?: boolean;
  receipts?: string[];
}

const SITUATION = `json_build_object(
  'now', clock_ms(), 'stamp', concat(a.xmin, '/', b.xmin),
  'agent', json_build_object('id', a.id, 'name', a.name, 'owner', a.owner, 'inboxes', a.inboxes,
    'webhookUrl', a.webhook_url, 'deleted', a.deleted, 'webhookSecrets', array_remove(
      array[a.webhook_secret, case when a.overlap_until > clock_ms() then a.old_webhook_secret end], null)),
  'session', json_build_object('name', coalesce(s.name, w.session), 'version', coalesce(s.version, 0),
    'settings', s.state, 'blockingItems', coalesce(s.blocking_items, 0)),
  'inbox', case when b.id is not null then json_build_object('id', b.id, 'name', b.name, 'rules', b.settings,
    'hasPlan', b.plan is not null) end,
  'item', case when i.id is not null then json_build_object('id', i.id, 'key', i.key, 'version', i.version,
    'cardId', i.card_id, 'content', i.content, 'state', i.state) end,
  'card', (select card_json(c) from cards c where c.id = coalesce(i.card_id, anchor.card_id)),
  'deliveries', array(
    select json_build_object('id', d.id, 'version', d.version, 'dueAt', d.due_at, 'state', d.state)
    from deliveries d where d.id = any (array[i.delivery_id, anchor.delivery_id])),
  'receipts', coalesce(case when w.receipts is not null then
    (select json_object_agg(r.key, r.detail) from receipts r where r.key = any (w.receipts)) end, '{}'))`;

/** `anchor` selects agent_id, session, item_id, delivery_id, inbox_id and card_id for one wanted row `w`. */
const situationsBy = (anchor: string) => `
  select (
    select ${SITUATION}
    from (${anchor}) anchor (agent_id, session, item_id, delivery_id, inbox_id, card_id)
    join agents a on a.id = anchor.agent_id
    left join sessions s on s.agent_id = anchor.agent_id and s.name = anchor.session
    left join items i on i.id = anchor.item_id
    left join inboxes b on b.id = coalesce(i.inbox_id, anchor.inbox_id)
  ) as situation
  from json_to_recordset($1::text::json) w (id text, agent_id integer, session text, key text, inbox text, inbox_is_named boolean,
    receipts text[])`;

const BY_ITEM = situationsBy(`
  select agent_id, session, id, null::text, null::integer, null::text from items where id = w.id`);
const BY_DELIVERY = situationsBy(`
  select d.agent_id, d.session, d.item_id, d.id, (select inbox_id from starts where id = d.start_id), d.start_id
  from deliveries d where d.id = w.id`);
const BY_SESSION = situationsBy(`
  select w.agent_id, w.session, null::text, null::text, t.inbox_id, t.id
  from (select) one left join starts t on t.agent_id = w.agent_id and t.session = w.session`);
const BY_KEY = situationsBy(`
  select w.agent_id, w.session,
    (select id from items where agent_id = w.agent_id and key = w.key and session = w.session), null::text,
    coalesce(
      case when not w.inbox_is_named then (select inbox_id from starts where agent_id = w.agent_id and session = w.session) end,
      (select id from inboxes where name = w.inbox)),
    null::text`);

export function situationReader(sql: Sql) {
  const reader = <Found extends Situation>(query: string) =>
    batched(async (wanted: Wanted[]) => {
      const rows = await prepared<{ situation: Found | null }>(sql, query, JSON.stringify(wanted));
      const readAt = performance.now();
      return rows.map(({ situation }) => {
        if (!situation) return undefined;
        situation.readAt = readAt;
        if (situation.inbox) situation.inbox.rules = { ...DEFAULT_RULES, ...situation.inbox.rules };
        return situation;
      });
    });

  const byItem = reader<ItemSituation>(BY_ITEM);
  const byDelivery = reader<Situation>(BY_DELIVERY);
  const bySession = reader<Situation>(BY_SESSION);
  const byKey = reader<Situation>(BY_KEY);

  return {
    ofItem: (id: string, receipts?: string[]) => byItem({ id, receipts }),
    ofDelivery: (id: string) => byDelivery({ id }),
    ofSession: (agentId: number, session: string, receipts?: string[]) =>
      bySession({ agent_id: agentId, session, receipts }),
    /** A new item goes to the inbox that is `named`, else to its started session's, else to the `usual` one. */
    ofKey: (
      agentId: number,
      session: string,
      key: string,
      inbox: { named?: string; usual?: string },
      receipts?: string[],
    ) =>
      byKey({
        agent_id: agentId,
        session,
        key,
        inbox: inbox.named ?? inbox.usual,
        inbox_is_named: inbox.named !== undefined,
        receipts,
      }),
  };
}
