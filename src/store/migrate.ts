import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Sql } from "postgres";

const MIGRATIONS = join(createRequire(import.meta.url).resolve("askwire/package.json"), "../migrations");

/** Applies what is missing, in one transaction and under a lock, so that replicas may start together. */
export async function migrate(sql: Sql, folder = MIGRATIONS) {
  const files = (await readdir(folder)).filter((file) => file.endsWith(".sql")).sort();
  await sql.begin(async (transaction) => {
    await transaction`select pg_advisory_xact_lock(hashtextextended('askwire migrations', 0))`;
    await transaction`
      create table if not exists migrations (name text primary key, applied_at timestamptz default now())`;
    const applied = await transaction<{ name: string }[]>`select name from migrations`;
    for (const file of files.filter((each) => !applied.some(({ name }) => name === each))) {
      await transaction.unsafe(await readFile(join(folder, file), "utf8")).simple();
      await transaction`insert into migrations (name) values (${file})`;
    }
  });
}
