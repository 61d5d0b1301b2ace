import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { TransactionSql } from "postgres";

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

/** Applies those that the database lacks. */
export async function applyMigrations(transaction: TransactionSql, migrations: Migration[]) {
  await lockMigrations(transaction);
  await transaction`
    create table if not exists migrations (name text primary key, applied_at timestamptz default now())`;
  const applied = await transaction<{ name: string }[]>`select name from migrations`;
  for (const { name, text } of migrations) {
    if (applied.some((each) => each.name === name)) continue;
    await transaction.unsafe(text).simple();
    await transaction`insert into migrations (name) values (${name})`;
  }
}
