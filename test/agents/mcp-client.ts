import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";

export const ASKWIRE = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

/** A repository to work in, and the whole environment of an `askwire` that is pointed at the bot. */
export function newPlace(bot) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "askwire-agents-")));
  const cwd = join(home, "shop");
  mkdirSync(join(cwd, ".git"), { recursive: true });
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const connection = { ASKWIRE_URL: bot.url, ASKWIRE_TOKEN: bot.agent.token };
  return { home, cwd, env: { HOME: home, ASKWIRE_DATA_DIR: join(home, "data"), ...connection } };
}

async function connect(transport, era) {
  const client = new Client({ name: "tests", version: "1" }, { versionNegotiation: { mode: era } });
  await client.connect(transport);
  onTestFinished(() => client.close());
  /** The structured result, with its text as `said` and `isError` beside it. */
  async function call(name, args?, { _meta, ...options } = {}) {
    const { structuredContent, content, isError } = await client.callTool(
      { name, arguments: args, _meta },
      options,
    );
    return { isError, said: content[0].text, ...structuredContent };
  }
  const toolNames = async () => (await client.listTools()).tools.map(({ name }) => name);
  return { client, call, toolNames };
}

/** The official client, at /mcp. */
export function overHttp(bot, { session, token = bot.agent.token, era = "legacy" } = {}) {
  const url = new URL(`${bot.url}/mcp${session ? `?session=${encodeURIComponent(session)}` : ""}`);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connect(new StreamableHTTPClientTransport(url, { requestInit }), era);
}

/** The official client, with `askwire mcp` as its child. */
export function overStdio({ cwd, env }, more = {}) {
  const child = {
    command: process.execPath,
    args: [ASKWIRE, "mcp"],
    cwd,
    env: { ...env, ...more },
    stderr: "ignore",
  };
  return connect(new StdioClientTransport(child), "legacy");
}
