import { execFileSync, spawnSync } from "node:child_process";
import { globSync, statSync } from "node:fs";
import { basename } from "node:path";
import envPaths from "env-paths";
import { expect, test } from "vitest";
import { clientSettings } from "../../src/client/settings.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { machineOf, read } from "./machine.ts";

const HOOK = `process.getBuiltinModule("module").registerHooks({
  load(url, context, next) { process.getBuiltinModule("fs").writeSync(1, url + "\\n"); return next(url, context) } })`;
/** Given to `--import`, it prints the address of each module that is loaded. */
const PRINT_LOADS = `data:text/javascript,${encodeURIComponent(HOOK)}`;

test("importing the SDK loads no server code, and none of the slow libraries", () => {
  const args = ["--import", PRINT_LOADS, "--input-type=module", "-e", 'await import("askwire/client")'];
  const loaded = execFileSync(process.execPath, args, { encoding: "utf8" });

  const parts = [...loaded.matchAll(/(?:node_modules\/|dist\/(?=src))(src\/[^/]+|[^/]+)/g)].map(
    ([, part]) => part,
  );
  expect(new Set(parts)).toEqual(new Set(["src/client", "src/wire", "standardwebhooks"]));
});

test("an agent's commands load only the bundle, and its parsers only to spool or serve MCP", async () => {
  const bot = await startBot();
  async function bytesLoadedBy(args, input?, env?) {
    const machine = machineOf(bot);
    const { stdout } = await machine.run(args, { input, ...env, NODE_OPTIONS: `--import=${PRINT_LOADS}` });
    const modules = stdout.match(/^file:.*js$/gm).map((url) => basename(url));
    expect(modules.sort()).toEqual(["code-cache.js", "main.js", "unbundled-commands.js"]);
    // Each file of the bundle that ran has left a cache.
    const files = globSync(`${machine.home}/.cache/askwire/*/*.cache`).map(
      (path) => /^\w+-(.*)\.cache$/.exec(basename(path))[1],
    );
    expect(files).toContain("program.cjs");
    return files.reduce((sum, name) => sum + statSync(`dist/src/cli/bundle/${name}`).size, 0);
  }
  const event = JSON.stringify({ hook_event_name: "SessionStart", session_id: "s" });
  const commands = ["notify Done", "post -", "list", "wait a", "close a", "answer a --approve", "ask -h"];
  for (const line of commands)
    expect(await bytesLoadedBy(line.split(" "), JSON.stringify(APPROVAL)), line).toBeLessThan(100_000);
  expect(await bytesLoadedBy(["hook", "claude-code", "--wake"], event)).toBeLessThan(100_000);
  const person = { ASKWIRE_TOKEN: (await bot.tokenOf("U1")).token };
  const { item } = await bot.ask({ key: "to-read" });
  expect(await bytesLoadedBy(["answer", item.id], "", person)).toBeLessThan(100_000);
  expect(await bytesLoadedBy(["mcp"], "")).toBeGreaterThan(100_000);
  await bot.stop();
  expect(await bytesLoadedBy(["notify", "Done"])).toBeGreaterThan(100_000);
});

test("the bundle's files call each other by names that the next build has too", () => {
  expect(read("dist/src/cli/bundle/spool-file.cjs")).toContain(".writeAtomically");
});

test("the bundle carries the licence of each package in it", () => {
  const notices = read("dist/src/cli/bundle/LICENSES.txt");
  for (const name of ["@secretlint/secretlint-rule-preset-recommend", "commander", "diff", "yaml", "zod"])
    expect(notices).toContain(read(`node_modules/${name}/LICENSE`).trim());
  expect(notices).toContain("lodash.com/license");
});

test("the bundle carries the licences of what the MCP SDK has bundled", () => {
  const notices = read("dist/src/cli/bundle/LICENSES.txt");
  for (const name of ["@modelcontextprotocol/server", "ajv", "ajv-formats", "fast-uri"])
    expect(notices).toContain(read(`node_modules/${name}/LICENSE`).trim());
});

test("an outcome is typed by its response", () => {
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node".split(" ");
  const { stdout, status } = spawnSync("npx", ["tsc", ...flags, "test/client/typed-outcomes.ts"], {
    encoding: "utf8",
  });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});

test("a client's data folder is the server's", () => {
  const { dataDir } = clientSettings({
    ...process.env,
    ASKWIRE_DATA_DIR: "",
    ASKWIRE_URL: "",
    ASKWIRE_TOKEN: "t",
  });
  expect(dataDir).toBe(envPaths("askwire", { suffix: "" }).data);
});
