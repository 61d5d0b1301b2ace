-- Commits the outcomes of many transitions, with one statement per table. It holds no rules of its own.
-- If what any of them read no longer stands, it writes nothing and gives {"lost": [their n]}.
-- Otherwise it gives {"cards": [those that now have work]}. Every json argument is a list of rows, or null.
create function commit_changes(
  session_locks text[], seen json, seen_deliveries json, new_receipts json, session_rows json,
  new_cards json, new_starts json, new_items json, item_ids text[], item_rows json,
  dropped_delivery_ids text[], new_deliveries json, delivery_ids text[], delivery_rows json,
  card_ids text[], card_work json, new_notes json, new_events json, refreshes json
) returns json language plpgsql
-- Otherwise it plans each statement again for every batch.
set plan_cache_mode = force_generic_plan as $$
declare
  now_ms bigint := clock_ms();
  lost integer[];
  made json[];
  stirred json[];
begin
  -- Every change belongs to one session. The caller sorts the names, so that two batches cannot deadlock.
  perform pg_advisory_xact_lock(hashtextextended(name, 0)) from unnest(session_locks) name;

  lost := array(
    select n from json_to_recordset(seen) c (n integer, agent_id integer, session text, session_version integer,
      item_id text, item_version integer, new_key text, not_after bigint, max_blocking integer,
      stamp text, inbox_id integer, guessed_now bigint)
    where now_ms >= not_after
      -- What was remembered and not read may be hours old, and so may its idea of the time.
      or stamp is not null and (now_ms - guessed_now not between -1 and 250 or stamp is distinct from
        (select concat(a.xmin, '/', b.xmin) from agents a, inboxes b where a.id = c.agent_id and b.id = c.inbox_id))
      or coalesce((select version <> session_version or blocking_items >= max_blocking is true
        from sessions s where s.agent_id = c.agent_id and s.name = c.session), session_version <> 0 or max_blocking <= 0)
      or item_id is not null and item_version is distinct from (select version from items where id = item_id)
      or new_key is not null
        and (select true from items i where i.agent_id = c.agent_id and i.key = new_key and i.session = c.session));
  if seen_deliveries is not null then
    lost := lost || array(
      select n from json_to_recordset(seen_deliveries) c (n integer, id text, version integer)
      where version is distinct from (select version from deliveries where id = c.id));
  end if;
  if new_receipts is not null then
    lost := lost || array(
      select n from json_to_recordset(new_receipts) c (n integer, key text)
      where (select true from receipts where key = c.key));
  end if;
  if lost <> '{}' then return json_build_object('lost', lost); end if;

  if new_receipts is not null then
    insert into receipts select * from json_populate_recordset(null::receipts, new_receipts);
  end if;

  if session_rows is not null then
    -- A row's blocking_items is what to add.
    insert into sessions as s select * from json_populate_recordset(null::sessions, session_rows)
    on conflict (agent_id, name) do update set blocking_items = s.blocking_items + excluded.blocking_items,
      version = greatest(s.version, excluded.version),
      state = case when excluded.version > s.version then excluded.state else s.state end,
      ended = case when excluded.version > s.version then excluded.ended else s.ended end,
      runner = coalesce(s.runner, excluded.runner);
  end if;

  if new_cards is not null then
    with inserted as (
      insert into cards (id, inbox_id, kind, agent_id, priority, lease, due_at, tried_at)
      select id, inbox_id, kind, agent_id, priority, lease, now_ms + lease_ms, now_ms
      from json_to_recordset(new_cards) c (id text, inbox_id integer, kind text, agent_id integer, priority smallint,
        lease text, lease_ms integer)
      returning card_json(cards) as card)
    select array_agg(card) into made from inserted;
  end if;

  if new_starts is not null then
    insert into starts select * from json_populate_recordset(null::starts, new_starts);
  end if;

  if new_items is not null then
    insert into items (id, agent_id, session, key, inbox_id, card_id, version, content, state, phase, blocking,
      is_notice, urgent, likeness, rank, responders, not_awaited, delivery_id, file_ids, content_bytes, state_bytes,
      posted_at, updated_at, due_at)
    select id, agent_id, session, key, inbox_id, card_id, version, content, state, phase, blocking,
      is_notice, urgent, likeness, rank, responders, not_awaited, delivery_id, file_ids, octet_length(content::text),
      octet_length(state::text), posted_at, updated_at, due_at
    from json_populate_recordset(null::items, new_items);
  end if;

  -- Each list of ids repeats its join. It keeps a plan that was made for an empty table from scanning a full one.
  if item_rows is not null then
    update items i set version = n.version, card_id = n.card_id, content = coalesce(n.content, i.content),
      state = n.state, phase = n.phase, blocking = n.blocking, is_notice = n.is_notice, urgent = n.urgent,
      likeness = n.likeness, rank = n.rank, responders = n.responders, not_awaited = n.not_awaited,
      delivery_id = n.delivery_id, file_ids = n.file_ids,
      content_bytes = coalesce(octet_length(n.content::text), i.content_bytes),
      state_bytes = octet_length(n.state::text), posted_at = n.posted_at, updated_at = n.updated_at, due_at = n.due_at
    from json_populate_recordset(null::items, item_rows) n where i.id = n.id and i.id = any (item_ids);
  end if;

  if dropped_delivery_ids is not null then
    delete from deliveries where id = any (dropped_delivery_ids);
  end if;

  if new_deliveries is not null then
    insert into deliveries (id, agent_id, session, type, item_id, start_id, version, state, in_mailbox, pushable, due_at)
    select id, agent_id, session, type, item_id, start_id, version, state, in_mailbox, pushable, due_at
    from json_populate_recordset(null::deliveries, new_deliveries);
  end if;

  if delivery_rows is not null then
    update deliveries d set version = n.version, state = n.state, in_mailbox = n.in_mailbox, pushable = n.pushable,
      due_at = n.due_at
    from json_populate_recordset(null::deliveries, delivery_rows) n where d.id = n.id and d.id = any (delivery_ids);
  end if;

  if card_work is not null then
    with updated as (
      update cards c set (wanted, priority, lease, due_at, tried_at) = (
        select c.wanted + w.repaint::integer,
          case when c.drawn = c.wanted then w.priority else least(c.priority, w.priority) end,
          case when is_free then w.lease else c.lease end,
          case when is_free then now_ms + w.lease_ms else c.due_at end,
          case when is_free and not c.in_doubt then now_ms else c.tried_at end
        -- A card that is leased, queued or backing off keeps its place. One that waits only to send a note, for its
        -- channel to be mended, or with something less pressing, need not.
        from (select c.due_at is null or c.lease is null and w.repaint
          and (c.drawn = c.wanted or c.state = 'failed' or w.priority < c.priority)) card_is (is_free))
      from json_to_recordset(card_work) w (id text, repaint boolean, priority smallint, lease text, lease_ms integer)
      where c.id = w.id and c.id = any (card_ids)
      returning card_json(c) as card)
    select array_agg(card) into stirred from updated;
  end if;

  if new_notes is not null then
    with note as (
      select * from json_to_recordset(new_notes) n (card_id text, item_id text, inbox_id integer, note json, once text)
    ), first_time as (
      insert into receipts (key, inbox_id, detail) select once, inbox_id, '{}' from note where once is not null
      on conflict do nothing returning key)
    insert into notes (card_id, item_id, note)
    select card_id, item_id, note from note where once is null or once in (select key from first_time);
  end if;

  if new_events is not null then
    insert into audit (at, inbox_id, item_id, event)
    select now_ms, inbox_id, item_id, event
    from json_to_recordset(new_events) e (inbox_id integer, item_id text, event json);
  end if;

  if refreshes is not null then
    perform refresh_session(agent_id, session, repaint_items)
    from json_to_recordset(refreshes) r (agent_id integer, session text, repaint_items boolean);
  end if;

  return json_build_object('cards', made || stirred);
end $$;

-- After a session's settings change: its parked webhooks get another look, and so do the cards that name it.
create function refresh_session(of_agent integer, of_session text, repaint_items boolean) returns void language sql as $$
  update deliveries set due_at = clock_ms()
  where agent_id = of_agent and session = of_session and pushable and due_at is null;

  update cards set wanted = wanted + 1, due_at = coalesce(due_at, clock_ms()),
    priority = case when kind = 'session' then 1 when drawn = wanted then 3 else priority end
  where id in (
    select id from starts where agent_id = of_agent and session = of_session
    union
    select card_id from items
    where repaint_items and agent_id = of_agent and session = of_session and phase in ('open', 'held')
    union
    select i.card_id from deliveries d join items i on i.id = d.item_id and i.delivery_id = d.id
    where repaint_items and d.agent_id = of_agent and d.session = of_session and (d.in_mailbox or d.pushable));

  -- A session that a person stopped never revives, so nothing else waits for it.
  update deliveries set in_mailbox = false, pushable = false, due_at = null
  where agent_id = of_agent and session = of_session and (in_mailbox or pushable) and type <> 'session.stop'
    and (select state -> 'stoppedBy' is not null from sessions where agent_id = of_agent and name = of_session);
$$;

create function card_json(card cards) returns json language sql stable
  return json_build_object('id', card.id, 'inboxId', card.inbox_id, 'kind', card.kind, 'state', card.state,
    'error', card.error, 'channel', card.channel, 'ts', card.ts, 'shown', card.shown, 'wanted', card.wanted,
    'drawn', card.drawn, 'lease', card.lease, 'failures', card.failures, 'inDoubt', card.in_doubt,
    'triedAt', card.tried_at, 'priority', card.priority);
