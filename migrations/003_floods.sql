-- Our recent calls to Slack, for all replicas. Losing it in a crash costs at most a 429.
create unlogged table slack_budget (
  bucket text collate "C" primary key,
  calls bigint[] not null default '{}',
  blocked_until bigint not null default 0
);

-- Gives the milliseconds until every one of the buckets has room, or 0. With `spend` and room, counts a call.
create function spend_slack_budget(buckets text[], allowances integer[], windows integer[], spend boolean)
returns bigint language plpgsql as $$
declare
  now_ms bigint := clock_ms();
  wait_ms bigint;
begin
  if spend then
    -- Also locks the rows, in the caller's order.
    insert into slack_budget (bucket) select unnest(buckets) on conflict (bucket) do update set bucket = excluded.bucket;
  end if;

  select max(greatest(b.blocked_until, b.calls[cardinality(b.calls) - w.allowance + 1] + w.window_ms)) - now_ms
  into wait_ms
  from unnest(buckets, allowances, windows) w (bucket, allowance, window_ms) join slack_budget b using (bucket);
  if wait_ms > 0 then return wait_ms; end if;

  if spend then
    update slack_budget b
    set calls = array(select call from unnest(b.calls) call where call > now_ms - w.window_ms) || now_ms
    from unnest(buckets, windows) w (bucket, window_ms) where b.bucket = w.bucket;
  end if;
  return 0;
end $$;

-- Like asks in a digest, exactly as they were shown to one person, and what that person wants done with them.
create table bulk_answers (
  id text collate "C" primary key,
  digest_id text collate "C" not null references cards on delete cascade,
  user_id text not null,
  -- [[item id, round], …]
  asks json not null,
  shown_at bigint not null,
  reply json,
  goal text check (goal in ('answer', 'undo')),
  lease text,
  due_at bigint
);
create index bulk_answers_by_digest on bulk_answers (digest_id);
create index bulk_answers_by_age on bulk_answers (shown_at);
create index bulk_answers_due on bulk_answers (due_at) where due_at is not null;
