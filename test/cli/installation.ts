import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startSlack } from "../../src/sandbox/slack.ts";
import { startCommand } from "../support/command.ts";
import { emptyDatabase, wipedDatabase } from "../support/database.ts";
import { startBot } from "../support/bot.ts";

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "askwire-scratch-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs the built command to its end, with this on its standard input. */
export function run(args, env, input = "") {
  const { child, ended } = startCommand(args, env);
  child.stdin.on("error", () => {}).end(input);
  return ended;
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

export const tokensOf = (slack) => ({ SLACK_BOT_TOKEN: slack.botToken, SLACK_APP_TOKEN: slack.appToken });

/** The settings that name a database on which Askwire has never run. */
export async function newDatabase() {
  const { dataDir, databaseUrl, drop } = await emptyDatabase();
  onTestFinished(drop);
  return { ASKWIRE_DATA_DIR: dataDir, DATABASE_URL: databaseUrl };
}

/** A stand-in Slack, and the settings of a machine on which no server runs. */
export async function newMachine(slackOptions = {}, database = { ASKWIRE_DATA_DIR: scratchFolder() }) {
  const slack = await startSlack(slackOptions);
  onTestFinished(() => slack.close());
  return { slack, env: { ...database, SLACK_API_URL: slack.apiUrl, PORT: await freePort() } };
}

/** A running bot, and the settings of its machine. */
export async function runningMachine(options = {}) {
  const { where } = await wipedDatabase();
  const bot = await startBot(options);
  const env = {
    ASKWIRE_DATA_DIR: scratchFolder(),
    DATABASE_URL: where.databaseUrl,
    ASKWIRE_ADMIN_TOKEN: bot.admin.token,
    SLACK_API_URL: bot.slack.apiUrl,
    PORT: new URL(bot.url).port,
  };
  return { bot, slack: bot.slack, env };
}
