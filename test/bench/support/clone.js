const COPIES_AT_ONCE = 200;
const YEAR_MS = 365 * 86_400_000;

/** An id of the same shape, which sorts before every real one. */
const idOf = (column) => `left(${column}, 4) || lpad(copy::text, 11, '0') || right(${column}, 14)`;

/** Copies every item, with its card, deliveries and audit trail, `copies` times, spread over the past year. */
export async function cloneItems(sql, copies) {
  const earlier = (column) => `${column} - (${copies} + 1 - copy) * ${Math.floor(YEAR_MS / copies)}::bigint`;
  const tables = {
    cards: {
      where: "kind = 'item'",
      id: idOf("id"),
      ts: `(${earlier("split_part(ts, '.', 1)::bigint * 1000")}) / 1000 || right(ts, 7)`,
    },
    items: {
      where: "true",
      id: idOf("id"),
      card_id: idOf("card_id"),
      delivery_id: idOf("delivery_id"),
      key: "key || '.' || copy",
      posted_at: earlier("posted_at"),
      updated_at: earlier("updated_at"),
    },
    deliveries: { where: "item_id is not null", id: idOf("id"), item_id: idOf("item_id") },
    audit: { where: "item_id is not null", item_id: idOf("item_id"), at: earlier("at") },
  };

  for (const [table, { where, ...changed }] of Object.entries(tables)) {
    const columns = await sql`
      select column_name from information_schema.columns
      where table_schema = current_schema and table_name = ${table} and is_identity = 'NO' and is_generated = 'NEVER'`;
    const names = columns.map(({ column_name }) => column_name);
    await sql.unsafe(`create temporary table real_${table} as select * from ${table} where ${where}`);
    for (let first = 1; first <= copies; first += COPIES_AT_ONCE) {
      await sql.unsafe(`
        insert into ${table} (${names.join()}) select ${names.map((name) => changed[name] ?? name).join()}
        from generate_series(${first}, ${Math.min(copies, first + COPIES_AT_ONCE - 1)}) copy, real_${table}
        order by copy`);
    }
  }
}
