import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { ISql, TransactionSql } from "postgres";
import { appliedMigrations } from "./catalog.ts";

const FOLDER = join(createRequire(import.meta.url).resolve("askwire/package.json"), "../migrations");

export interface Migration {
  name: string;
  text: string;
}

/** This release's migrations, in order. */
export async function readMigrations(folder = FOLDER): Promise<Migration[]> {
  const names = (await readdir(folder)).filter((file) => file.endsWith(".sql")).sort();
  return Promise.all(names.map(async (name) => ({ name, text: await readFile(join(folder, name), "utf8") })));
}

/** Held until the transaction ends, so that replicas may start together. */
export const lockMigrations = (transaction: TransactionSql) =>
  transaction`select pg_advisory_xact_lock(hashtextextended('askwire migrations', 0))`;

/** Throws if Askwire has never run here, and something has the name of one of its tables or views. Only reads. */
export async function refuseForeignTables(sql: ISql, migrations: Migration[]) {
  const ours = migrations.flatMap(({ text }) => text.match(/(?<=^create (?:table|view) )\w+/gim) ?? []);
  const taken = await sql<{ name: string }[]>`
    select relname as name from pg_class
    where relnamespace = (select oid from pg_namespace where nspname = current_schema())
      and relname = any (${["migrations", ...ours]}::text[]) order by relname`;
  // In this order, or a server's first start between the two would look like another program.
  if (taken.length === 0 || (await appliedMigrations(sql)).length > 0) return;
  throw new Error(
    `Another program's tables have names that Askwire needs: ${taken.map(({ name }) => name).join(", ")}. ` +
      "Create a database of its own for Askwire, and name that in DATABASE_URL.",
  );
}

/** Applies those that the database lacks. */
export async function applyMigrations(transaction: TransactionSql, migrations: Migration[]) {
  await lockMigrations(transaction);
  await refuseForeignTables(transaction, migrations);
  await transaction`
    create table if not exists migrations (name text primary key, applied_at timestamptz default now())`;
  const applied = await transaction<{ name: string }[]>`select name from migrations`;
  for (const { name, text } of migrations) {
    if (applied.some((each) => each.name === name)) continue;
    await transaction.unsafe(text).simple();
    await transaction`insert into migrations (name) values (${name})`;
  }
}
