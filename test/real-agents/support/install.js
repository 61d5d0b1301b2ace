import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import envPaths from "env-paths";

const CACHE = process.env.ASKWIRE_AGENTS_CACHE || join(envPaths("askwire", { suffix: "" }).cache, "agents");
const { arch } = process;
const RUST_TARGET = `${arch === "x64" ? "x86_64" : "aarch64"}-unknown-linux-musl`;

/** Each is a native binary inside an npm package. None is a dependency: they are large, and not all are open source. */
const CLIENTS = {
  claude: { name: `@anthropic-ai/claude-code-linux-${arch}`, version: "2.1.361", binary: "claude" },
  opencode: { name: `opencode-linux-${arch}`, version: "1.19.6", binary: "bin/opencode" },
  codex: {
    name: "@openai/codex",
    version: `0.182.0-linux-${arch}`,
    binary: `vendor/${RUST_TARGET}/bin/codex`,
  },
};

const folderOf = (client) => join(CACHE, `${client}-${CLIENTS[client].version}`);

export const binaryOf = (client) =>
  join(folderOf(client), "node_modules", CLIENTS[client].name, CLIENTS[client].binary);

/** Fetches what the cache lacks. A folder gets its name only when it is complete. */
export function installClients() {
  for (const [client, { name, version }] of Object.entries(CLIENTS)) {
    if (existsSync(folderOf(client))) continue;
    const partial = `${folderOf(client)}.partial`;
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial, { recursive: true });
    console.log(`Installing ${name}@${version} into ${folderOf(client)}`);
    const options = ["--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund"];
    execFileSync("npm", ["install", ...options, `${name}@${version}`], { stdio: "inherit" });
    renameSync(partial, folderOf(client));
  }
}
