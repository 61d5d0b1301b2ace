import { randomUUID } from "node:crypto";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import postgres from "postgres";
import { inject } from "vitest";
import { openDatabase } from "../../src/store/database.ts";

/** Set, the tests run on that PostgreSQL server, each file in a database of its own. Unset, on the embedded one. */
export const SERVER_URL = process.env.TEST_DATABASE_URL;

/** Where an empty database is, as the settings `databaseUrl` and `dataDir`, and how to be rid of it. */
export async function emptyDatabase() {
  const dataDir = mkdtempSync(join(tmpdir(), "askwire-test-"));
  const removeFolder = () => rmSync(dataDir, { recursive: true, force: true });
  if (!SERVER_URL) {
    cpSync(inject("emptyCluster"), dataDir, { recursive: true });
    return { dataDir, databaseUrl: undefined, drop: async () => removeFolder() };
  }
  const server = postgres(SERVER_URL, { max: 1, onnotice() {} });
  const name = `askwire_test_${randomUUID().replaceAll("-", "")}`;
  await server`create database ${server(name)}`;
  const drop = async () => {
    await server`drop database ${server(name)} with (force)`;
    await server.end();
    removeFolder();
  };
  return { dataDir, databaseUrl: Object.assign(new URL(SERVER_URL), { pathname: name }).href, drop };
}

let shared;

/** The test file's database, with nothing in it. */
export async function wipedDatabase() {
  shared ??= await emptyDatabase().then(async (where) => ({ where, database: await openDatabase(where) }));
  await shared.database.sql`drop schema public cascade; create schema public; discard plans`.simple();
  return shared;
}

export async function dropSharedDatabase() {
  await shared?.database.close();
  await shared?.where.drop();
  shared = undefined;
}

const NOW = "(date_part('epoch', statement_timestamp()) * 1000)::bigint";

/** Moves the clock that every rule goes by. With `from`, it also stands still. */
export const setClockAhead = (sql, ms, from = NOW) =>
  sql.unsafe(`create or replace function clock_ms() returns bigint language sql stable
    return ${from} + ${Math.round(ms)}`);
