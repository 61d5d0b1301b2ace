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
