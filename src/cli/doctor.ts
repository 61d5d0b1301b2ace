import fs from "node:fs";
import type { Command } from "commander";
import { Api } from "../client/api.ts";
import { clientSettings } from "../client/settings.ts";
import { httpTransport } from "../client/transport.ts";
import { Fault, SlackChecks } from "../slack/checks.ts";
import { DEFAULT_INBOX } from "../wire/bounds.ts";
import { localUrl } from "./admin-api.ts";
import { checkDatabase, type Installation } from "./doctor/database.ts";
import { plural, Report } from "./doctor/report.ts";
import { checkSockets } from "./doctor/sockets.ts";
import { currentSettings, type Environment, keptSettings, settingsFile } from "./kept-settings.ts";
import { findLocalServer, type LocalServer } from "./local-server.ts";
import { checkedSettings } from "./server-settings.ts";
import { print } from "./terminal.ts";

export function define(command: Command) {
  command
    .addHelpText("after", "\nIt posts nothing and changes nothing. Exit 1 if a check fails.")
    .action(async () => {
      const report = new Report();
      const env = currentSettings();
      // A machine that only runs agents has no server's settings to check.
      if (env.SLACK_BOT_TOKEN || !env.ASKWIRE_TOKEN) await checkInstallation(report, env);
      if (process.env.ASKWIRE_TOKEN?.trim()) await checkAgent(report);
      print(report.faults > 0 ? `\n${plural(report.faults, "problem")} found.` : "\nNo problems found.");
      if (report.faults > 0) process.exitCode = 1;
    });
}

async function checkInstallation(report: Report, env: Environment) {
  const settings = checkedSettings(env);
  checkSettingsFile(report, env);
  const local = await checkServer(report, env);
  const installation = await checkDatabase(report, settings.databaseUrl, local);
  checkAgentsHaveInboxes(report, installation);

  const { botToken, appToken, apiUrl } = settings.slack;
  const slack = new SlackChecks(botToken, apiUrl);
  try {
    const bot = await slack.botToken();
    report.add("Bot token", bot instanceof Fault ? bot : bot.who);
    if (!(bot instanceof Fault)) {
      report.add("Scopes", slack.scopes(bot.scopes) ?? "all that the manifest asks for");
      await checkInboxes(report, slack, installation, settings.defaultChannel);
    }
    if (!appToken)
      report.note("HTTP mode", "Slack has no call that checks a signing secret. Type /askwire to try it.");
    else if (report.add("App token", (await slack.appToken(appToken)) ?? "accepted")) {
      await checkSockets(report, slack, { appToken, servers: installation.servers, local });
    }
  } finally {
    await slack.close();
  }
}

function checkSettingsFile(report: Report, env: Environment) {
  const file = settingsFile();
  if (!fs.existsSync(file)) return void report.add("Settings", "from the environment");
  const isOpen = process.platform !== "win32" && (fs.statSync(file).mode & 0o077) !== 0;
  report.add("Settings", isOpen ? new Fault(`Other users may read ${file}.`, "Give it the mode 600.") : file);
  const overridden = Object.entries(keptSettings()).filter(([name, value]) => env[name] !== value);
  if (overridden.length > 0) {
    report.note("Settings", `the environment overrides ${overridden.map(([name]) => name).join(", ")}`);
  }
}

async function checkServer(report: Report, env: Environment): Promise<LocalServer | undefined> {
  const found = await findLocalServer(env);
  if (!found) {
    report.note("Server", `none at ${localUrl(env)}. Start it with: askwire serve`);
    return undefined;
  }
  if (found instanceof Fault) return void report.add("Server", found);
  const fix = "Mend what fails below. If nothing does, the server has other settings: restart it.";
  report.add("Server", found.whyNotReady ? new Fault(found.whyNotReady, fix) : `ready at ${found.url}`);
  return found;
}

function checkAgentsHaveInboxes(report: Report, { agents, inboxes }: Installation) {
  for (const { name } of agents.filter((agent) => agent.inboxes.length === 0)) {
    const fix =
      inboxes.length > 0
        ? `With the server running: askwire agent set ${name} --inboxes INBOX`
        : "Run askwire setup, and give this agent's name.";
    report.add(`Agent ${name}`, new Fault("It has no inbox, so it cannot post.", fix));
  }
}

async function checkInboxes(
  report: Report,
  slack: SlackChecks,
  { inboxes, servers }: Installation,
  channel?: string,
) {
  const toBeMade = channel && !inboxes.some(({ name }) => name === DEFAULT_INBOX);
  const all = toBeMade ? [{ name: DEFAULT_INBOX, channel }, ...inboxes] : inboxes;
  if (all.length === 0 && servers !== undefined) {
    report.add(
      "Inboxes",
      new Fault("There is none, so agents cannot post.", "Run askwire setup, or set SLACK_CHANNEL."),
    );
  }
  for (const inbox of all) report.add(`Inbox ${inbox.name}`, await slack.conversation(inbox.channel));
}

async function checkAgent(report: Report) {
  try {
    const settings = clientSettings(process.env);
    await new Api(httpTransport(settings), { retrySeconds: 0 }).sessions();
    report.add("Agent's token", `accepted at ${settings.url}`);
  } catch (error) {
    const fix = "Check ASKWIRE_URL and ASKWIRE_TOKEN. `askwire agent rotate NAME` makes a new token.";
    report.add("Agent's token", new Fault((error as Error).message, fix));
  }
}
