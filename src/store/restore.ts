import type { Sql, TransactionSql } from "postgres";
import type { z } from "zod";
import { damaged, header, type Heading, type Lines, marker } from "./backup-file.ts";
import { migrationsNamed } from "./backup.ts";
import { appliedMigrations, type Column, prepareForBulk, quoted, readTables } from "./catalog.ts";
import { applyMigrations, lockMigrations, type Migration } from "./migrations.ts";
import { markRestored } from "./restore-mark.ts";

export interface RestoreOptions {
  /** No server has run on the original since the backup, so nothing in it is out of date. */
  isFinal?: boolean;
}

const CHARACTERS_AT_ONCE = 1_000_000;

function parse<Parsed>(schema: z.ZodType<Parsed>, line = "") {
  try {
    return schema.parse(JSON.parse(line));
  } catch {
    throw damaged();
  }
}

/** Checks the header, so that a wrong file is refused before a database is opened, or created, for it. */
export async function openBackup(lines: Lines, known: Migration[]) {
  const batches = lines[Symbol.asyncIterator]();
  const [first, ...following]: string[] = (await batches.next()).value ?? [];
  const { version, createdAt, migrations: names } = parse(header, first);
  if (version !== 1) throw new Error("The backup is of a newer Askwire. Use that release.");
  const migrations = migrationsNamed(names, known, "backup");

  async function* body() {
    yield following;
    yield* { [Symbol.asyncIterator]: () => batches };
  }

  /** Builds the schema of the backup's day, fills it, and migrates it to today's. All of it commits, or none. */
  const restoreInto = (sql: Sql, { isFinal = false }: RestoreOptions = {}) =>
    sql.begin(async (transaction) => {
      await prepareForBulk(transaction);
      await lockMigrations(transaction);
      if ((await appliedMigrations(transaction)).length > 0) {
        throw new Error(
          "Askwire has already run on the target database, and it is never overwritten. " +
            "Use a new, empty PostgreSQL database or a new ASKWIRE_DATA_DIR.",
        );
      }
      const others = await readTables(transaction);
      await applyMigrations(transaction, migrations);
      const tables = await readTables(transaction);
      for (const name of [...others.keys(), "migrations"]) tables.delete(name);

      const resume = await suspendRules(transaction, [...tables.keys()]);
      const rows = await load(transaction, tables, body());
      await resume();
      await applyMigrations(transaction, known);
      if (!isFinal) await markRestored(transaction);
      return rows;
    });

  return { createdAt, restoreInto, close: () => batches.return?.() };
}

/**
 * Triggers would count items twice, and foreign keys would dictate an order. The keys are checked when they come
 * back. None of this needs a superuser.
 */
async function suspendRules(sql: TransactionSql, names: string[]) {
  const tables = names.map(quoted);
  const keys = await sql<{ owner: string; name: string; definition: string }[]>`
    select conrelid::regclass::text as owner, conname as name, pg_get_constraintdef(oid) as definition
    from pg_constraint where contype = 'f' and conrelid = any (${tables}::text[]::regclass[])`;
  const run = (statements: string[]) => sql.unsafe(statements.join(";")).simple();
  await run([
    ...keys.map(({ owner, name }) => `alter table ${owner} drop constraint ${quoted(name)}`),
    // Rows that a migration inserts are in the backup too.
    ...tables.map((table) => `alter table ${table} disable trigger user; delete from ${table}`),
  ]);
  return () =>
    run([
      ...tables.map((table) => `alter table ${table} enable trigger user; analyze ${table}`),
      ...keys.map(
        ({ owner, name, definition }) => `alter table ${owner} add constraint ${quoted(name)} ${definition}`,
      ),
    ]);
}

async function load(sql: TransactionSql, tables: Map<string, Column[]>, body: Lines) {
  let insert: string | undefined;
  let waiting: string[] = [];
  let characters = 0;
  let rows = 0;
  let expected: number | undefined;

  async function flush() {
    if (waiting.length === 0) return;
    if (!insert) throw damaged();
    rows += (await sql.unsafe(insert, [`[${waiting.join()}]`])).count;
    waiting = [];
    characters = 0;
  }

  // Read to the very end: gzip's checksum comes after the last line.
  for await (const batch of body) {
    for (const line of batch) {
      if (line.startsWith("[")) {
        waiting.push(line);
        characters += line.length;
        if (characters >= CHARACTERS_AT_ONCE) await flush();
        continue;
      }
      await flush();
      const next = parse(marker, line);
      insert = "table" in next ? await beginTable(sql, next, tables.get(next.table) ?? []) : undefined;
      expected = "rows" in next ? next.rows : undefined;
    }
  }
  if (waiting.length > 0 || rows !== expected) throw damaged();
  return rows;
}

/** Sets the table's sequences, and gives the statement that inserts its rows. Only the catalog's words reach SQL. */
async function beginTable(sql: TransactionSql, heading: Heading, known: Column[]) {
  const columns = heading.columns.flatMap((name) => known.filter((column) => column.name === name));
  if (columns.length === 0 || columns.length !== heading.columns.length || columns.length !== known.length) {
    throw new Error(
      `The backup's table ${JSON.stringify(heading.table)} is not as its migrations make it. Nothing was restored.`,
    );
  }
  for (const { name, sequence } of columns) {
    const last = heading.sequences[name];
    if (sequence && last) await sql`select setval(${sequence}::text::regclass, ${last}::text::bigint)`;
  }
  return `insert into ${quoted(heading.table)} (${columns.map(({ name }) => quoted(name)).join()})
    overriding system value
    select ${columns.map(({ type }, index) => `(value ->> ${index})::${type}`).join()}
    from jsonb_array_elements($1::text::jsonb)`;
}
