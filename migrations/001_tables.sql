-- Times are epoch milliseconds by this clock, so that all replicas agree on them.
create function clock_ms() returns bigint language sql stable
  return (date_part('epoch', statement_timestamp()) * 1000)::bigint;

-- Documents are json, not jsonb: they come back byte for byte, and no query looks inside them.

create table inboxes (
  id integer generated always as identity primary key,
  name text not null unique,
  settings jsonb not null,
  -- Where it was before it moved. Cards stay where they were posted.
  former_channels text[] not null default '{}',
  plan text,
  plan_revision integer not null default 0
);

create table agents (
  id integer generated always as identity primary key,
  name text not null,
  owner text,
  inboxes text[] not null,
  webhook_url text,
  token_hash text unique,
  webhook_secret text,
  -- What a rotation replaced. Both work until overlap_until.
  old_token_hash text unique,
  old_webhook_secret text,
  overlap_until bigint,
  -- The row outlives the agent, because its items and audit trail name it.
  deleted boolean not null default false
);
create unique index agents_by_name on agents (name) where not deleted;

create table people (
  slack_user_id text primary key,
  token_hash text not null unique,
  issued_at bigint not null
);

create table sessions (
  agent_id integer not null references agents,
  name text collate "C" not null,
  version integer not null,
  state json not null,
  ended boolean not null,
  runner text,
  blocking_items integer not null default 0,
  primary key (agent_id, name)
);

create table cards (
  -- An item's own card has the item's id.
  id text collate "C" primary key,
  inbox_id integer not null references inboxes on delete cascade,
  kind text not null check (kind in ('item', 'digest', 'session', 'announcement')),
  agent_id integer,
  -- Of the work that it waits for: 0 a person's click, 1 an urgent ask, 2 anything else, 3 a mere status.
  priority smallint not null default 2,
  -- When a digest last took items in.
  rolled_at bigint,
  state text not null default 'pending' check (state in ('pending', 'posted', 'failed')),
  error text,
  channel text collate "C",
  ts text collate "C",
  shown json,
  -- The card is behind while drawn < wanted.
  wanted integer not null default 1,
  drawn integer not null default 0,
  -- When a painter should next look at it. Under a lease, when the lease runs out.
  due_at bigint,
  lease text,
  failures integer not null default 0,
  -- A message sent since tried_at may have reached Slack although no reply said so.
  in_doubt boolean not null default false,
  tried_at bigint
);
create index cards_by_message on cards (ts, channel) where ts is not null;
create index cards_that_digest on cards (inbox_id, rolled_at) where rolled_at is not null;
create index cards_by_inbox on cards (inbox_id);
create index cards_due on cards (due_at) where due_at is not null;

-- What the bot has yet to say in or about a card's thread, in order.
create table notes (
  id bigint generated always as identity,
  card_id text collate "C" not null references cards on delete cascade,
  item_id text collate "C",
  note json not null,
  -- A long one takes several messages.
  parts_sent integer not null default 0,
  primary key (card_id, id)
);

create table items (
  id text collate "C" primary key,
  agent_id integer not null,
  session text collate "C" not null,
  key text collate "C" not null,
  -- No foreign key, which would need one more index on the busiest table. A new item's card has one.
  inbox_id integer not null,
  card_id text collate "C" not null,
  version integer not null,
  content json not null,
  state json not null,
  -- The rest is derived from content and state, for indexes and filters.
  phase text not null check (phase in ('open', 'held', 'answered', 'closed', 'expired')),
  blocking boolean not null,
  is_notice boolean not null,
  urgent boolean not null,
  -- The same for asks whose content, metadata and rules all match.
  likeness text collate "C" not null,
  rank smallint not null,
  responders text[],
  not_awaited text[] not null,
  delivery_id text collate "C",
  file_ids text[],
  content_bytes integer not null,
  state_bytes integer not null,
  posted_at bigint not null,
  updated_at bigint not null,
  due_at bigint,
  unique (agent_id, key, session)
);
create index items_open_by_session on items (agent_id, session, id) where phase in ('open', 'held');
create index items_open_by_inbox on items (inbox_id, id) where phase in ('open', 'held');
create index items_settled_by_session on items (agent_id, session, updated_at) where phase not in ('open', 'held');
create index items_settled_by_agent on items (agent_id, updated_at) where phase not in ('open', 'held');
create index items_settled_by_inbox on items (inbox_id, updated_at) where phase not in ('open', 'held');
create index items_in_digest on items (card_id) where card_id <> id;
create index items_with_files on items (id) where file_ids is not null;
create index items_due on items (due_at) where due_at is not null;

-- Home looks at every open item, and those lie scattered among the settled ones. This index answers by itself.
-- An index entry has a size limit, so the few items with long lists of people are read from the table.
create index items_awaiting on items (inbox_id)
  include (id, card_id, rank, posted_at, is_notice, responders, not_awaited)
  where phase = 'open' and cardinality(responders || not_awaited) <= 20;
create index items_awaiting_many on items (inbox_id)
  where phase = 'open' and cardinality(responders || not_awaited) > 20;

create view awaiting_items as
  select inbox_id, id, card_id, rank, posted_at, is_notice, responders, not_awaited from items
  where phase = 'open' and cardinality(responders || not_awaited) <= 20
  union all
  select inbox_id, id, card_id, rank, posted_at, is_notice, responders, not_awaited from items
  where phase = 'open' and cardinality(responders || not_awaited) > 20;

-- A session that a person started. Its id is its card's.
create table starts (
  id text collate "C" primary key references cards on delete cascade,
  inbox_id integer not null,
  agent_id integer not null,
  session text collate "C" not null,
  repository text,
  task text,
  plan_copy text,
  constraint task_or_plan check (num_nonnulls(task, plan_copy) = 1),
  unique (agent_id, session)
);

create table deliveries (
  id text collate "C" primary key,
  -- Orders a mailbox. It is never a cursor: numbers commit out of order.
  position bigint generated always as identity,
  agent_id integer not null,
  session text collate "C" not null,
  type text not null,
  item_id text collate "C" references items on delete cascade,
  start_id text collate "C" references starts on delete cascade,
  version integer not null,
  state json not null,
  in_mailbox boolean not null,
  pushable boolean not null,
  -- When the webhook is next tried. Under an attempt, when its lease runs out.
  due_at bigint
);
create index deliveries_by_item on deliveries (item_id);
create index deliveries_by_start on deliveries (start_id) where start_id is not null;
create index deliveries_unsettled on deliveries (agent_id, session, position) where in_mailbox or pushable;
create index deliveries_due on deliveries (agent_id, due_at) where due_at is not null;

-- Proof that something which may be repeated was taken once: an idempotency key, an event id, a thread reply.
create table receipts (
  key text collate "C" primary key,
  inbox_id integer not null references inboxes on delete cascade,
  item_id text collate "C",
  detail json not null
);
create index receipts_by_inbox on receipts (inbox_id);
create index receipts_by_item on receipts (item_id);

create table files (
  id text collate "C" primary key,
  agent_id integer not null references agents,
  media_type text not null,
  bytes bytea not null,
  slack_file_id text,
  uploaded_at bigint not null
);

create table audit (
  id bigint generated always as identity,
  at bigint not null,
  inbox_id integer,
  item_id text collate "C",
  event json not null,
  primary key (at, id)
);
create index audit_by_inbox on audit (inbox_id);
create index audit_by_item on audit (item_id, id);

create function refuse_audit_change() returns trigger language plpgsql as $$
begin
  if tg_op <> 'TRUNCATE' and current_setting('askwire.erasing', true) = 'on' then return null; end if;
  raise exception 'the audit trail is append-only';
end $$;

create trigger audit_is_append_only before update or delete or truncate on audit
  for each statement execute function refuse_audit_change();

-- Commits keep blocking_items, so that checking maxOpen costs the same however many items are open.
-- Only deleting an inbox takes such items away behind their back.
create function uncount_blocking_item() returns trigger language plpgsql as $$
begin
  update sessions set blocking_items = blocking_items - 1 where agent_id = old.agent_id and name = old.session;
  return null;
end $$;

create trigger blocking_item_removed after delete on items
  for each row when (old.blocking) execute function uncount_blocking_item();
