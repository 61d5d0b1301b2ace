import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { migrate } from "../../src/store/migrate.ts";
import { wipedDatabase } from "../support/database.ts";

const MIGRATIONS = new URL("../../migrations", import.meta.url);
const applied = async (sql) => (await sql`select name from migrations order by name`).map(({ name }) => name);

/** The migrations of a later release: ours and these. */
function laterRelease(files) {
  const folder = mkdtempSync(join(tmpdir(), "askwire-migrations-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(MIGRATIONS, folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test("replicas that start together apply each migration once", async () => {
  const { sql } = (await wipedDatabase()).database;
  await Promise.all([migrate(sql), migrate(sql), migrate(sql), migrate(sql)]);
  expect(await applied(sql)).toEqual(readdirSync(MIGRATIONS).sort());
});

test("a later release applies only what is new, keeps the rows, and the earlier one still starts", async () => {
  const { sql } = (await wipedDatabase()).database;
  await migrate(sql);
  await sql`insert into inboxes (name, settings) values ('kept', '{}')`;
  await migrate(sql, laterRelease({ "900_mood.sql": "alter table inboxes add mood text default 'calm'" }));
  await migrate(sql);
  expect(await sql`select name, mood from inboxes`).toEqual([{ name: "kept", mood: "calm" }]);
});

test("a migration that fails leaves nothing of its release behind", async () => {
  const { sql } = (await wipedDatabase()).database;
  await migrate(sql);
  const before = await applied(sql);
  const broken = laterRelease({
    "900_good.sql": "create table moods ()",
    "901_bad.sql": "drop table absent",
  });
  await expect(migrate(sql, broken)).rejects.toThrow(/absent/);
  expect(await applied(sql)).toEqual(before);
  expect(await sql`select to_regclass('moods') as found`).toEqual([{ found: null }]);
});
