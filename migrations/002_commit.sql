-- Commits the outcomes of transitions, each only if what it read still stands. It holds no rules of its own.
-- One row comes back per change: null if the change lost, else its card if it has one to repaint.
create function commit_changes(session_locks text[], changes json) returns setof json language plpgsql as $$
declare
  now_ms bigint := clock_ms();
  change record;
  stored_session sessions;
  item items;
  delivery deliveries;
  card cards;
begin
  -- Every change belongs to one session. The caller sorts the names, so that two batches cannot deadlock.
  perform pg_advisory_xact_lock(hashtextextended(name, 0)) from unnest(session_locks) name;

  for change in
    select * from json_to_recordset(changes) as (
      agent_id integer, session text, inbox_id integer, item_id text, card_id text,
      session_version integer, item_version integer, delivery_ids text[], delivery_versions integer[],
      not_after bigint, max_blocking integer,
      new_session sessions, start starts, item items, deliveries deliveries[], dropped_deliveries text[],
      receipts receipts[], notes json[], events json[], repaint boolean, priority smallint, lease text,
      lease_ms integer, left_card_id text)
  loop
    item := change.item;
    item.content_bytes := octet_length(item.content::text);
    item.state_bytes := octet_length(item.state::text);
    select * into stored_session from sessions where agent_id = change.agent_id and name = change.session;

    if coalesce(stored_session.version, 0) <> change.session_version
      or now_ms >= change.not_after
      or stored_session.blocking_items >= change.max_blocking
    then return next null; continue; end if;

    if change.item_version = 0 then
      perform from items where agent_id = change.agent_id and key = item.key and session = change.session;
      if found then return next null; continue; end if;
    elsif change.item_version > 0 then
      perform from items where id = change.item_id and version = change.item_version;
      if not found then return next null; continue; end if;
    end if;

    if change.delivery_ids is not null then
      perform from unnest(change.delivery_ids, change.delivery_versions) seen (id, version)
      where seen.version is distinct from (select version from deliveries where id = seen.id);
      if found then return next null; continue; end if;
    end if;

    if change.receipts is not null then
      perform from unnest(change.receipts) wanted where exists (select from receipts where key = wanted.key);
      if found then return next null; continue; end if;
      insert into receipts select * from unnest(change.receipts);
    end if;

    if (change.new_session).state is not null then
      insert into sessions (agent_id, name, version, state, ended, runner)
      values (change.agent_id, change.session, (change.new_session).version, (change.new_session).state,
        (change.new_session).ended, (change.new_session).runner)
      on conflict (agent_id, name) do update
      set version = excluded.version, state = excluded.state, ended = excluded.ended, runner = excluded.runner;
    end if;

    if (change.start).id is not null then
      insert into cards (id, inbox_id, kind, agent_id, priority, due_at)
      values (change.card_id, change.inbox_id, 'session', change.agent_id, 0, now_ms);
      insert into starts select (change.start).*;
    end if;

    if change.item_version = 0 then
      insert into items select (item).*;
    elsif item.id is not null then
      update items set version = item.version, card_id = item.card_id, content = coalesce(item.content, content),
        state = item.state, phase = item.phase, blocking = item.blocking, is_notice = item.is_notice,
        urgent = item.urgent, likeness = item.likeness, rank = item.rank, responders = item.responders,
        not_awaited = item.not_awaited, delivery_id = item.delivery_id, file_ids = item.file_ids,
        content_bytes = coalesce(item.content_bytes, content_bytes), state_bytes = item.state_bytes,
        posted_at = item.posted_at, updated_at = item.updated_at, due_at = item.due_at
      where id = item.id;
    end if;

    if change.dropped_deliveries is not null then
      delete from deliveries where id = any (change.dropped_deliveries);
    end if;

    foreach delivery in array coalesce(change.deliveries, '{}') loop
      if delivery.version = 1 then
        insert into deliveries (id, agent_id, session, type, item_id, start_id, version, state, in_mailbox, pushable,
          due_at)
        values (delivery.id, change.agent_id, change.session, delivery.type, change.item_id,
          case when change.item_id is null then change.card_id end, 1, delivery.state, delivery.in_mailbox,
          delivery.pushable, delivery.due_at);
      else
        update deliveries set version = delivery.version, state = delivery.state,
          in_mailbox = delivery.in_mailbox, pushable = delivery.pushable, due_at = delivery.due_at
        where id = delivery.id;
      end if;
    end loop;

    if change.left_card_id is not null then
      update cards set wanted = wanted + 1, due_at = coalesce(due_at, now_ms) where id = change.left_card_id;
    end if;

    card := null;
    if change.item_version = 0 or change.left_card_id is not null then
      insert into cards (id, inbox_id, kind, agent_id, priority, lease, due_at, tried_at)
      values (change.card_id, change.inbox_id, 'item', change.agent_id, change.priority, change.lease,
        now_ms + change.lease_ms, now_ms)
      returning * into card;
    elsif change.repaint or change.notes is not null then
      update cards set (wanted, priority, lease, due_at, tried_at) = (
        select wanted + change.repaint::integer,
          case when drawn = wanted then change.priority else least(priority, change.priority) end,
          case when is_free then change.lease else lease end,
          case when is_free then now_ms + change.lease_ms else due_at end,
          case when is_free and not in_doubt then now_ms else tried_at end
        -- A card that is leased, queued or backing off keeps its place. One that waits only to send a note, for its
        -- channel to be mended, or with something less pressing, need not.
        from (select due_at is null or lease is null and change.repaint
          and (drawn = wanted or state = 'failed' or change.priority < priority)) card_is (is_free))
      where id = change.card_id
      returning * into card;
    end if;

    if change.notes is not null then
      insert into notes (card_id, item_id, note)
      select change.card_id, change.item_id, new_note from unnest(change.notes) new_note
      -- A digest's items share its thread, and one reminder does for them all.
      where not (card.kind = 'digest' and new_note -> 'broadcast' is not null
        and exists (select from notes where card_id = change.card_id and note::text = new_note::text));
    end if;

    if change.events is not null then
      insert into audit (at, inbox_id, item_id, event)
      select now_ms, change.inbox_id, change.item_id, unnest(change.events);
    end if;

    if stored_session.version < (change.new_session).version then
      perform refresh_session(change.agent_id, change.session,
        (change.new_session).ended <> stored_session.ended
          or (change.new_session).state ->> 'label' is distinct from stored_session.state ->> 'label');
    end if;

    return next case when card.id is null then '{}' else card_json(card) end;
  end loop;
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
$$;

create function card_json(card cards) returns json language sql stable
  return json_build_object('id', card.id, 'inboxId', card.inbox_id, 'kind', card.kind, 'state', card.state,
    'error', card.error, 'channel', card.channel, 'ts', card.ts, 'shown', card.shown, 'wanted', card.wanted,
    'drawn', card.drawn, 'lease', card.lease, 'failures', card.failures, 'inDoubt', card.in_doubt,
    'triedAt', card.tried_at, 'priority', card.priority);
