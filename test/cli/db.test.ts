import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { compress, decompress } from "../../src/store/backup-file.ts";
import { backUp } from "../../src/store/backup.ts";
import { readTables } from "../../src/store/catalog.ts";
import { openForMaintenance } from "../../src/store/maintenance.ts";
import { readMigrations } from "../../src/store/migrations.ts";
import { openBackup } from "../../src/store/restore.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { SERVER_URL, wipedDatabase } from "../support/database.ts";
import { approved, everyRow } from "../support/moves.ts";
import { newDatabase, run, scratchFolder } from "./installation.ts";

const KNOWN = await readMigrations();
const backupOf = (sql) => buffer(compress(backUp(sql, KNOWN)));
const restore = async (bytes, sql, known = KNOWN) =>
  (await openBackup(decompress(Readable.from([bytes])), known)).restoreInto(sql, { isFinal: true });
const emptied = async () => (await wipedDatabase()).database.sql;

async function contentsOf(sql) {
  const { migrations: _, ...tables } = await everyRow({ sql });
  const sorted = Object.entries(tables).map(([name, rows]) => [
    name,
    rows.map((row) => JSON.stringify(row)).sort(),
  ]);
  return Object.fromEntries(sorted);
}

async function contentsAt({ DATABASE_URL, ASKWIRE_DATA_DIR }) {
  const database = await openForMaintenance({ databaseUrl: DATABASE_URL, dataDir: ASKWIRE_DATA_DIR });
  return contentsOf(database.sql).finally(() => database.close());
}

async function usedBot() {
  const bot = await startBot();
  await approved(bot, { title: "Ship “it” \\ 🚀?", metadata: { odd: "\u2028\n\t'\"NULL" } });
  await bot.ask({ key: "open" });
  await bot.agent.post(
    "/v1/files",
    Buffer.concat([Buffer.from("\x89PNG\r\n\x1a\n", "latin1"), Buffer.alloc(600_000, 255)]),
  );
  await bot.stop();
  return { sql: bot.sql, contents: await contentsOf(bot.sql), bytes: await backupOf(bot.sql) };
}

test("restore and backup carry every row, in a private file, and neither overwrites anything", async () => {
  const { contents, bytes } = await usedBot();
  const [env, folder] = [await newDatabase(), scratchFolder()];
  const file = join(folder, "askwire.backup");
  expect(await run(["db", "restore", "--final", "-"], env, bytes)).toMatchObject({ code: 0 });
  expect((await run(["db", "backup", file], env)).code).toBe(0);
  expect([readdirSync(folder), statSync(file).mode & 0o777]).toEqual([["askwire.backup"], 0o600]);

  for (const verb of ["backup", "restore"]) {
    const { code, stderr } = await run(["db", verb, file], env);
    expect([code, stderr]).toEqual([1, expect.stringContaining("never overwritten")]);
  }
  const sql = await emptied();
  await restore(readFileSync(file), sql);
  expect(await contentsOf(sql)).toEqual(contents);
  expect(await contentsOf(sql)).toEqual(contents);
}, 120_000);

test("without --final, a restore is marked as one that may be out of date", async () => {
  const [{ bytes }, env] = [await usedBot(), await newDatabase()];
  expect((await run(["db", "restore", "-"], env, bytes)).stderr).toContain("asked for again");
  expect((await contentsAt(env)).sessions).toEqual([expect.stringContaining("restoredAt")]);
}, 120_000);

test("after a restore, numbering goes on, and triggers and foreign keys hold again", async () => {
  const { bytes } = await usedBot();
  const sql = await emptied();
  await restore(bytes, sql);
  const [{ id }] = await sql`insert into audit (at, event) values (0, '{}') returning id`;
  expect((await sql`select from audit where id < ${id}`).count).toBe(
    (await sql`select from audit`).count - 1,
  );
  await expect(sql`delete from audit`).rejects.toThrow("append-only");
  await expect(sql`update files set agent_id = 99`).rejects.toThrow("foreign key");
});

test("a later release migrates an older backup's rows, and an earlier one refuses it", async () => {
  const { bytes } = await usedBot();
  const sql = await emptied();
  await expect(restore(bytes, sql, KNOWN.slice(0, -1))).rejects.toThrow("newer Askwire");
  const later = {
    name: "999_later.sql",
    text: "alter table agents rename owner to keeper; update agents set keeper = lower(keeper)",
  };
  await restore(bytes, sql, [...KNOWN, later]);
  expect([...(await sql`select keeper from agents`)]).toEqual([{ keeper: "u1" }]);
});

test("a cut, altered or foreign file is refused, and leaves the target empty", async () => {
  const { bytes } = await usedBot();
  const sql = await emptied();
  const text = gunzipSync(bytes).toString();
  for (const [file, why] of [
    [bytes.subarray(0, bytes.length / 2), "cut short"],
    [bytes.subarray(0, -4), "cut short"],
    [gzipSync(text.replace(/\{"rows.*\n$/, "")), "cut short"],
    [gzipSync(text.replace(/\n\[.*/, "")), "cut short"],
    [gzipSync(text.replace('{"table":"agents"', '{"table":"pg_authid"')), "not as its migrations make it"],
    [Buffer.from("-- PostgreSQL database dump"), "not a backup"],
    [gzipSync("-- PostgreSQL database dump"), "not a backup"],
  ]) {
    await expect(restore(file, sql)).rejects.toThrow(why);
    expect((await readTables(sql)).size).toBe(0);
  }
});

test("another program's table stays out of a backup", async () => {
  const { sql } = await startBot();
  await sql`create table payroll as select 'confidential' as note`;
  expect(gunzipSync(await backupOf(sql)).toString()).not.toContain("confidential");
});

test("with no database to back up, it says so and creates nothing", async () => {
  const folder = scratchFolder();
  const { code, stderr } = await run(["db", "backup", join(folder, "backup")], { ASKWIRE_DATA_DIR: folder });
  expect([code, stderr, readdirSync(folder)]).toEqual([
    1,
    expect.stringContaining("no embedded database"),
    [],
  ]);
});

test("a file that is not there is one line of error", async () => {
  const { code, stderr } = await run(["db", "restore", "missing.backup"], {});
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^askwire: .*no such file.*missing.backup'\n$/)]);
});

test.runIf(SERVER_URL)("a backup is of one instant, whatever is posted while it is read", async () => {
  const bot = await startBot();
  const lines = [];
  for await (const batch of backUp(bot.sql, KNOWN)) {
    if (lines.length === 0) await bot.ask();
    lines.push(...batch);
  }
  expect(lines.join()).toContain("deployer");
  expect(lines.join()).not.toContain(APPROVAL.title);
});

test.runIf(SERVER_URL)(
  "move copies the embedded database to PostgreSQL, and switches to it",
  async () => {
    const { contents, bytes } = await usedBot();
    const target = await newDatabase();
    const env = { ASKWIRE_DATA_DIR: scratchFolder() };
    expect((await run(["db", "restore", "--final", "-"], env, bytes)).code).toBe(0);
    const kept = join(env.ASKWIRE_DATA_DIR, "settings.env");
    writeFileSync(kept, "PORT: 9000\n");
    expect((await run(["db", "move", target.DATABASE_URL], env)).stderr).toContain("Line 1");
    writeFileSync(kept, "# Mine\nPORT=9000\n");
    expect((await run(["db", "move", target.DATABASE_URL], env)).stderr).toMatch(/^Moved/);
    expect(await contentsAt(target)).toEqual(contents);
    expect(readFileSync(kept, "utf8")).toBe(`# Mine\nPORT=9000\nDATABASE_URL='${target.DATABASE_URL}'\n`);
  },
  180_000,
);
