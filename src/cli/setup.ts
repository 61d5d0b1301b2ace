import { type Command, InvalidArgumentError } from "commander";
import pino from "pino";
import { createLog } from "../server/log.ts";
import { startServer } from "../server/start.ts";
import { Fault } from "../slack/checks.ts";
import { checkDatabaseUrl } from "../store/database-url.ts";
import { openForMaintenance } from "../store/maintenance.ts";
import { readMigrations, refuseForeignTables } from "../store/migrations.ts";
import { adminAt, localUrl } from "./admin-api.ts";
import { dataFolder } from "./data-folder.ts";
import {
  currentSettings,
  type Environment,
  keepSettings,
  realSettings,
  settingsFile,
} from "./kept-settings.ts";
import { findLocalServer } from "./local-server.ts";
import { serverSettings } from "./server-settings.ts";
import { connectionLines } from "./setup/connection-lines.ts";
import { Dialogue } from "./setup/dialogue.ts";
import { settleAgent, settleInbox } from "./setup/inbox-and-agent.ts";
import { connectSlackApp } from "./setup/slack-app.ts";
import { testAsk } from "./setup/test-ask.ts";
import { print } from "./terminal.ts";

/** Without these, a later `askwire serve` would not find what is set up now. */
const PLACES = ["PORT", "DATABASE_URL", "SLACK_API_URL"];
const SECRETS = ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET"];

export function define(command: Command) {
  command
    .option(
      "--http <url>",
      "take Slack's requests at this public https address, not by Socket Mode",
      requestUrlOf,
    )
    .addHelpText(
      "after",
      "\nPiped answers, a line each: bot token, app-level token (or signing secret), channel, agent's name, owner." +
        "\nA token that the environment has is not asked for.",
    )
    .action(async ({ http }: { http?: string }) => {
      const dialogue = new Dialogue();
      try {
        await setUp(dialogue, http);
      } finally {
        dialogue.close();
      }
    });
}

function requestUrlOf(address: string) {
  const url = URL.parse(address);
  if (url?.protocol !== "https:")
    throw new InvalidArgumentError("Slack needs an https address, such as https://askwire.example.com");
  return `${url.origin}${url.pathname.replace(/(\/slack\/events)?\/*$/, "")}/slack/events`;
}

async function setUp(dialogue: Dialogue, requestUrl?: string) {
  const before = currentSettings();
  // Before any question, so that nobody answers them all in vain.
  const databaseUrl = before.DATABASE_URL;
  if (databaseUrl) checkDatabaseUrl(databaseUrl);
  const running = await findLocalServer(before);
  if (running instanceof Fault) throw new Error(running.toString());
  if (!running && databaseUrl) await tryDatabase(databaseUrl);

  print(`Setting up Askwire. Settings are kept in ${settingsFile()}`);
  const slack = await connectSlackApp(dialogue, requestUrl);
  let own;
  try {
    keepSettings(
      Object.fromEntries(Object.entries(realSettings()).filter(([name]) => PLACES.includes(name))),
    );
    const env = currentSettings();
    if (!running) own = await startOwnServer(env);
    const url = localUrl(own ? { ...env, PORT: new URL(own.url).port } : env);
    const admin = adminAt(url);

    const where = await settleInbox(dialogue, slack, admin);
    const { secrets } = await settleAgent(dialogue, slack, admin);
    if (secrets) print(connectionLines(url, secrets));

    if (running && SECRETS.some((name) => before[name] && before[name] !== env[name])) {
      return print("\nThe running server still has the old tokens. Restart it, then run: askwire doctor");
    }
    await testAsk(dialogue, { url, admin, where }, secrets?.token);
  } finally {
    await Promise.all([slack.close(), own?.stop()]);
  }
  print(
    running
      ? `\nDone. The server is running at ${running.url}`
      : "\nDone. Start the server with: askwire serve",
  );
}

async function tryDatabase(databaseUrl: string) {
  const database = await openForMaintenance({ databaseUrl, dataDir: dataFolder() });
  try {
    await refuseForeignTables(database.sql, await readMigrations());
  } finally {
    await database.close();
  }
}

function startOwnServer(env: Environment) {
  print("\n   Starting a server for the next steps…");
  const log = createLog(env.LOG_LEVEL ?? "error", pino.destination(process.stderr.fd));
  // The inbox is made once its channel has been checked.
  return startServer({ ...serverSettings(env), defaultChannel: undefined }, log);
}
