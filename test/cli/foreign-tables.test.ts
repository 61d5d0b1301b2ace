import { expect, test } from "vitest";
import { readTables } from "../../src/store/catalog.ts";
import { migrate } from "../../src/store/migrate.ts";
import { SERVER_URL, wipedDatabase } from "../support/database.ts";
import { newMachine, run, scratchFolder, tokensOf } from "./installation.ts";

const LIKE_OURS = "create table migrations (name text primary key, applied_at timestamptz)";

async function databaseWith(statements) {
  const { where, database } = await wipedDatabase();
  await database.sql.unsafe(statements).simple();
  return { sql: database.sql, DATABASE_URL: where.databaseUrl };
}

test.each([
  ["create table migrations (id serial, migration text, batch integer)", "migrations"],
  ["create table migrations (id serial, name text)", "migrations"],
  [LIKE_OURS, "migrations"],
  [`${LIKE_OURS}; insert into migrations values ('001_init.sql')`, "migrations"],
  ["create table sessions (id text); create view files as select 1", "files, sessions"],
])("after `%s`, migrating names the clash and changes nothing", async (statements, names) => {
  const { sql } = await databaseWith(statements);
  const before = await readTables(sql);
  await expect(migrate(sql)).rejects.toThrow(`Askwire needs: ${names}. Create a database of its own`);
  expect(await readTables(sql)).toEqual(before);
});

test("another program's tables with other names may stay", async () => {
  const { sql } = await databaseWith("create table payroll (id text)");
  await migrate(sql);
  expect([...(await readTables(sql)).keys()]).toEqual(expect.arrayContaining(["payroll", "items"]));
});

test.runIf(SERVER_URL)("serve, doctor and setup give the cause and the fix", async () => {
  const { DATABASE_URL } = await databaseWith("create table migrations (id serial, migration text)");
  const { slack, env } = await newMachine({}, { ASKWIRE_DATA_DIR: scratchFolder(), DATABASE_URL });
  const command = (...args) => run(args, { ...env, ...tokensOf(slack) });
  const stderr = expect.stringMatching(/Another program's tables.*: migrations\. .*database of its own/);
  expect(await command("serve")).toEqual({ code: 1, stdout: "", stderr });
  expect(await command("setup")).toEqual({ code: 1, stdout: "", stderr });
  expect(await command("doctor")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAIL +Database +Another program's.*\n +Fix: .*database of its own/),
  });
  expect((await command("db", "backup", "backup")).stderr).toContain("Askwire has never run");
});
