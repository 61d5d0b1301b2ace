import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { ClientSettings } from "../../client/settings.ts";

const PACKAGE_ROOT = dirname(createRequire(import.meta.url).resolve("askwire/package.json"));
const MARKETPLACE = "askwire";
const PLUGIN = `askwire@${MARKETPLACE}`;

const copyIn = (dataDir: string) => join(dataDir, "claude-code", "plugin");

function claude(args: string[], { input = "", mayFail = false } = {}) {
  const { error, status, stdout, stderr } = spawnSync("claude", ["plugin", ...args], {
    input,
    encoding: "utf8",
  });
  if (error) throw new Error(`Claude Code could not be run (${error.message}). Put \`claude\` on the PATH.`);
  if (status !== 0 && !mayFail)
    throw new Error(`\`claude plugin ${args.join(" ")}\` failed: ${(stderr || stdout).trim()}`);
}

/** The plugin as shipped runs `askwire` from the PATH. The copy runs this very Node and this very Askwire. */
function pinCommand(file: string, [command, ...before]: string[]) {
  const pin = (_name: string, value: { command?: string; args: string[] } | null) =>
    value?.command === "askwire" ? { ...value, command, args: [...before, ...value.args] } : value;
  writeFileSync(file, JSON.stringify(JSON.parse(readFileSync(file, "utf8"), pin), null, 2));
}

export function uninstallPlugin(dataDir: string) {
  // Either fails where there is nothing to remove.
  claude(["uninstall", PLUGIN], { mayFail: true });
  claude(["marketplace", "remove", MARKETPLACE], { mayFail: true });
  rmSync(copyIn(dataDir), { recursive: true, force: true });
}

/** For all of this user's projects. Installing again replaces the plugin and its settings. */
export function installPlugin(
  { url, token, dataDir }: ClientSettings,
  askwire: string[],
  afterSeconds: number,
) {
  const folder = copyIn(dataDir);
  uninstallPlugin(dataDir);
  cpSync(join(PACKAGE_ROOT, "claude-plugin"), folder, { recursive: true });
  for (const file of [".mcp.json", "hooks/hooks.json"]) pinCommand(join(folder, file), askwire);
  claude(["marketplace", "add", folder]);
  claude(["install", PLUGIN]);
  // On standard input, where no process list shows the token.
  claude(["configure", PLUGIN, "--values-stdin"], {
    input: JSON.stringify({ url, token, after: `${afterSeconds}s` }),
  });
}
