import type { ISql, Sql } from "postgres";
import { FORMAT, type Header, type Heading, type Lines } from "./backup-file.ts";
import { appliedMigrations, type Column, prepareForBulk, quoted, readTables } from "./catalog.ts";
import type { Migration } from "./migrations.ts";

const ROWS_AT_ONCE = 200;
const UPLOADS_AT_ONCE = 2;

/** Everything as it stood at one instant, however much servers write meanwhile. */
export async function* backUp(pool: Sql, known: Migration[]): Lines {
  const sql = await pool.reserve();
  try {
    await sql`begin isolation level repeatable read read only`;
    await prepareForBulk(sql);
    const migrations = await appliedMigrations(sql);
    if (migrations.length === 0)
      throw new Error("Askwire has never run on this database, so it holds nothing.");
    const schema = migrationsNamed(migrations, known, "database")
      .map(({ text }) => text)
      .join("\n");
    const header: Header = { format: FORMAT, version: 1, createdAt: new Date().toISOString(), migrations };
    yield [JSON.stringify(header)];

    let rows = 0;
    for (const [table, columns] of await readTables(sql)) {
      if (!isCreatedBy(schema, table)) continue;
      yield [JSON.stringify(await headingOf(sql, table, columns))];
      const values = columns.map(({ name }) => `${quoted(name)}::text`).join();
      const query = sql.unsafe<{ line: string }[]>(
        `select to_json(array[${values}])::text as line from ${quoted(table)}`,
      );
      const atOnce = columns.some(({ type }) => type === "bytea") ? UPLOADS_AT_ONCE : ROWS_AT_ONCE;
      for await (const batch of query.cursor(atOnce)) {
        rows += batch.length;
        yield batch.map(({ line }) => line);
      }
    }
    yield [JSON.stringify({ rows })];
  } finally {
    // On a lost connection this fails too, and must not hide why.
    await sql`rollback`.catch(() => {});
    sql.release();
  }
}

export function migrationsNamed(names: string[], known: Migration[], holder: "database" | "backup") {
  const unknown = names.find((name) => !known.some((each) => each.name === name));
  if (unknown === undefined) return known.filter(({ name }) => names.includes(name));
  throw new Error(`The ${holder} is of a newer Askwire: it has the migration ${unknown}. Use that release.`);
}

/** Another program's tables may share the schema. */
const isCreatedBy = (schema: string, table: string) =>
  [...schema.matchAll(/\b(?:table(?:\s+if\s+not\s+exists)?|rename\s+to)\s+"?(\w+)/gi)].some(
    ([, name]) => name === table,
  );

/** Sequences ignore the snapshot, so these are at least as high as any row's number. */
async function headingOf(sql: ISql, table: string, columns: Column[]): Promise<Heading> {
  const sequences: Heading["sequences"] = {};
  for (const { name, sequence } of columns) {
    if (!sequence) continue;
    const [used] = await sql.unsafe<{ last: string }[]>(
      `select last_value::text as last from ${sequence} where is_called`,
    );
    if (used) sequences[name] = used.last;
  }
  return { table, columns: columns.map(({ name }) => name), sequences };
}
