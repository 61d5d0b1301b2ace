import type { TransactionSql } from "postgres";

/** Of two keys with one name the last counts. jsonb would reorder the document, and refuses some of its text. */
const withField = (column: string, name: string, value: string) =>
  `(left(${column}::text, -1) || ',"${name}":' || ${value} || '}')::json`;

/**
 * Tells the server that the original may have run on after this backup. Each session gets the time, and whatever
 * src/inbox/restored.ts may doubt falls due. Until it is redrawn, a card counts as showing another question.
 */
export async function markRestored(sql: TransactionSql) {
  await sql.unsafe(`update sessions set state = ${withField("state", "restoredAt", "clock_ms()")}`);
  await sql.unsafe(`
    with doubted as (
      update items i set due_at = clock_ms()
      where phase = 'open' or phase = 'held' and not is_notice
        or phase = 'answered' and not is_notice and state ->> 'read' is null
        and (delivery_id is not null or state -> 'outcome' -> 'reply' ->> 'reply' = 'approved')
        and not exists (select from deliveries d where d.id = i.delivery_id and d.state ->> 'exposed' = 'true')
      returning card_id
    )
    update cards set wanted = wanted + 1, due_at = case when lease is null then clock_ms() else due_at end,
      shown = case when kind = 'item' then ${withField("shown", "isDoubtful", "'true'")} else shown end
    where id in (
      select card_id from doubted union all
      select t.id from starts t join sessions s on s.agent_id = t.agent_id and s.name = t.session where not s.ended)`);
}
