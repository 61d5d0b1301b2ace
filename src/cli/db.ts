import fs from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import type { Sql } from "postgres";
import { compress, decompress, type Lines } from "../store/backup-file.ts";
import { backUp } from "../store/backup.ts";
import { openForMaintenance } from "../store/maintenance.ts";
import { readMigrations } from "../store/migrations.ts";
import { openBackup, type RestoreOptions } from "../store/restore.ts";
import { dataFolder, hasEmbeddedDatabase, makeDataFolder } from "./data-folder.ts";
import { currentSettings, keepSettings, settingsFile } from "./kept-settings.ts";
import { say } from "./terminal.ts";

export function define(command: Command) {
  command.addHelpText(
    "after",
    "\nThe database is that of DATABASE_URL, or else the embedded one, whose server must be stopped first.",
  );
  command
    .command("backup <file>")
    .description("write everything to a new file (- for stdout)")
    .action(backUpTo);
  command
    .command("restore <file>")
    .description("fill a new database from a backup (- for stdin)")
    .option("--final", "no server has run since this backup, so keep the answers that no agent has seen yet")
    .action(restoreFrom);
  command
    .command("move [url]")
    .description(
      "copy the embedded database to a new PostgreSQL database (default: DATABASE_URL), and switch to it",
    )
    .action(move);
}

/** Without a URL, the embedded one. */
async function withDatabase<Result>(databaseUrl: string | undefined, work: (sql: Sql) => Promise<Result>) {
  const database = await openForMaintenance({ databaseUrl, dataDir: dataFolder() });
  try {
    return await work(database.sql);
  } finally {
    await database.close();
  }
}

async function withBackupOf<Result>(
  databaseUrl: string | undefined,
  work: (lines: Lines) => Promise<Result>,
) {
  if (!databaseUrl && !hasEmbeddedDatabase()) {
    throw new Error(
      `There is no embedded database in ${dataFolder()}. Check ASKWIRE_DATA_DIR and DATABASE_URL.`,
    );
  }
  const migrations = await readMigrations();
  return withDatabase(databaseUrl, (sql) => work(backUp(sql, migrations)));
}

async function restore(lines: Lines, databaseUrl: string | undefined, options: RestoreOptions) {
  const backup = await openBackup(lines, await readMigrations());
  try {
    if (!databaseUrl) makeDataFolder();
    const rows = await withDatabase(databaseUrl, (sql) => backup.restoreInto(sql, options));
    return { rows, createdAt: backup.createdAt };
  } finally {
    await backup.close();
  }
}

async function backUpTo(file: string) {
  const url = currentSettings().DATABASE_URL;
  if (file === "-") {
    if (process.stdout.isTTY) throw new Error("A backup is not for a terminal. Redirect it, or name a file.");
    return withBackupOf(url, (lines) => pipeline(compress(lines), process.stdout));
  }
  if (fs.existsSync(file)) throw new Error(`${file} exists, and is never overwritten. Name a new file.`);
  // Under its own name only once it is whole.
  const draft = `${file}.${process.pid}.partial`;
  const fd = fs.openSync(draft, "wx", 0o600);
  try {
    await withBackupOf(url, (lines) =>
      pipeline(compress(lines), fs.createWriteStream(draft, { fd, flush: true })),
    );
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  say(`Backed up ${nameOf(url)} to ${file}. It holds webhook secrets, so keep it private.`);
}

async function restoreFrom(file: string, { final }: { final?: boolean }) {
  const source = file === "-" ? process.stdin : fs.createReadStream(file, { fd: fs.openSync(file, "r") });
  const url = currentSettings().DATABASE_URL;
  const { rows, createdAt } = await restore(decompress(source), url, { isFinal: final });
  say(`Restored ${rows} rows, as of ${createdAt}, into ${nameOf(url)}.`);
  if (!final)
    say("Answers that no agent had seen by then will be asked for again: they may have been undone.");
}

async function move(given?: string) {
  // Read first, so that a settings file that cannot be kept stops the move before it starts.
  const { DATABASE_URL } = currentSettings();
  const url = given?.trim() ?? DATABASE_URL;
  if (!url) throw new Error("Name the PostgreSQL database to move to, as an argument or in DATABASE_URL.");
  const { rows } = await withBackupOf(undefined, async (lines) => {
    const restored = await restore(lines, url, { isFinal: true });
    // While the embedded database is still locked, so that no server starts on what is now a stale copy.
    keepSettings({ DATABASE_URL: url });
    return restored;
  });
  say(`Moved ${rows} rows to ${nameOf(url)}, and kept its DATABASE_URL in ${settingsFile()}.`);
  say(`Once the server runs well on it, delete ${join(dataFolder(), "database")}.`);
}

const nameOf = (url?: string) =>
  url
    ? `the PostgreSQL database ${URL.parse(url)?.pathname.slice(1) ?? ""}`.trim()
    : `the embedded database in ${dataFolder()}`;
