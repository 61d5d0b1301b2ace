import { execFileSync } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { startAskwire } from "./askwire.js";
import { startBareSlack } from "./bare-slack.js";
import { createDatabase } from "./database.js";
import { Driver } from "./driver.js";
import { fromRoot, startProcess } from "./processes.js";
import { serveRaw } from "./raw-http.js";

export const CONTENDERS = ["askwire", "stock", "chat-sdk"];

const PEERS = fromRoot("test/bench/peers");

function preparePeers() {
  const changedAt = (file) => statSync(`${PEERS}/${file}`, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json"))
    execFileSync("npm", ["ci", "--ignore-scripts", "--prefix", PEERS], { stdio: ["ignore", 2, 2] });
}

async function startPeer(name, { node }, { slack, databaseUrl, webhookUrl }) {
  preparePeers();
  const token = randomUUID();
  const webhookSecret = `whsec_${randomBytes(32).toString("base64")}`;
  const server = await startProcess(node, [`${PEERS}/${name}.js`], {
    DATABASE_URL: databaseUrl,
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_SIGNING_SECRET: slack.signingSecret,
    SLACK_CHANNEL: "C1",
    AGENT_TOKEN: token,
    WEBHOOK_URL: webhookUrl,
    WEBHOOK_SECRET: webhookSecret,
  });
  return { ...server, token, webhookSecret };
}

/** A server in its own process, with its own database, Slack, webhook receiver and driver. */
export async function startContender(name, options) {
  const [database, slack] = await Promise.all([createDatabase(), startBareSlack()]);
  const webhookUrl = await serveRaw((_path, body, head) => driver.onWebhook(body, head));
  const around = { slack, databaseUrl: database.url, webhookUrl };
  const server = await (name === "askwire"
    ? startAskwire(options, around)
    : startPeer(name, options, around));
  const driver = new Driver(name, server, slack);
  return { name, database, slack, server, driver };
}

export async function startContenders(options) {
  const contenders = [];
  for (const name of options.only) contenders.push(await startContender(name, options));
  return contenders;
}
