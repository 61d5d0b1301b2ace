import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import envPaths from "env-paths";
import pino from "pino";
import { z } from "zod";
import { startSandbox } from "../sandbox/sandbox.ts";
import { createLog } from "../server/log.ts";
import { startServer } from "../server/start.ts";
import { createThrowawayDatabase } from "../store/throwaway.ts";
import { agentSecrets } from "../wire/agent.ts";
import { wholeNumber } from "./option-types.ts";
import { untilStopped } from "./until-stopped.ts";

const DEFAULT_PORT = 8787;
const LAST_PORT = 65_535;

export function define(command: Command): void {
  command
    .option("--port <number>", `the bot's port (default: PORT, or ${DEFAULT_PORT})`, wholeNumber)
    .action(run);
}

/** Of the bot's settings only PORT and LOG_LEVEL are read, so that no real Slack or database is touched. */
async function run(options: { port?: number }): Promise<void> {
  const wanted = options.port ?? (process.env.PORT?.trim() || DEFAULT_PORT);
  const port = z.coerce.number().int().min(0).max(LAST_PORT).safeParse(wanted).data;
  if (port === undefined) throw new Error(`The port must be a number from 0 to ${LAST_PORT}, not ${wanted}`);
  const log = createLog(process.env.LOG_LEVEL?.trim() || "warn", pino.destination(process.stderr.fd));

  const stopped = untilStopped();
  // Closing the terminal would otherwise end the process without its exit handler.
  process.once("SIGHUP", () => process.exit(1));
  const dataDir = mkdtempSync(join(tmpdir(), "askwire-sandbox-"));
  process.once("exit", () => rmSync(dataDir, { recursive: true, force: true }));
  await createThrowawayDatabase(dataDir, envPaths("askwire", { suffix: "" }).cache);

  const adminToken = randomBytes(24).toString("base64url");
  const slack = await startSandbox({ port: port && port + 1 }).catch(() => startSandbox());
  try {
    const { botToken, appToken, apiUrl } = slack;
    const settings = {
      host: "127.0.0.1",
      port,
      dataDir,
      adminToken,
      webhookAllow: ["127.0.0.0/8", "::1/128"],
    };
    const bot = await startServer({ ...settings, slack: { botToken, appToken, apiUrl } }, log);
    try {
      const token = await createInboxAndAgent(bot.url, adminToken);
      slack.playAgent({ url: bot.url, token });
      await slack.until(() => slack.openSockets);
      process.stdout.write(greeting({ page: slack.url, url: bot.url, token, adminToken }));
      await stopped;
    } finally {
      await bot.stop();
    }
  } finally {
    await slack.close();
  }
}

async function createInboxAndAgent(url: string, adminToken: string): Promise<string> {
  async function administer(method: string, path: string, body: object): Promise<unknown> {
    const headers = { authorization: `Bearer ${adminToken}`, "content-type": "application/json" };
    const response = await fetch(`${url}/v1/admin/${path}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} /v1/admin/${path} failed: ${await response.text()}`);
    return response.json();
  }
  await administer("PUT", "inboxes/default", { channel: "C1" });
  return agentSecrets.parse(await administer("POST", "agents", { name: "sandbox-agent", owner: "U1" })).token;
}

function greeting({ page, url, token, adminToken }: Record<"page" | "url" | "token" | "adminToken", string>) {
  const authorization = `-H 'Authorization: Bearer ${token}'`;
  return `
Askwire is running against a stand-in Slack. Open it at ${page}

For your agent and the askwire command:

  export ASKWIRE_URL=${url}
  export ASKWIRE_TOKEN=${token}
  export ASKWIRE_ADMIN_TOKEN=${adminToken}
  export ASKWIRE_SANDBOX_URL=${page}

Ask, and wait up to 55 seconds for the answer:

  curl -s ${url}/v1/items ${authorization} \\
    -H 'Content-Type: application/json' \\
    -d '{"key":"deploy-api","title":"Deploy api 4.2 to production?","response":{"type":"approval"}}' |
    node -p 'JSON.parse(fs.readFileSync(0)).id' |
    xargs -I ID_OF_ITEM curl -s '${url}/v1/items/ID_OF_ITEM?wait=55' ${authorization}

Answer in the page, or from another terminal:

  curl -s ${page}/sandbox/click -d '{"control":"Approve"}'

The agent hears it after 10 seconds in which to undo, or at once on Send now.
Ctrl-C stops the sandbox and deletes its data.
`;
}
