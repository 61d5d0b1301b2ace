import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { ASKWIRE } from "../support/askwire.js";
import { until } from "../support/pacing.js";
import { fresh } from "./inputs.js";
import { machineOf } from "./machine.js";

/** Makes the run that is to be timed, from start to exit. Any exit code but 0 throws. */
function node(world, args, { env: more, input = "" } = {}) {
  const { cwd, env } = machineOf(world);
  const settings = { cwd, env: { ...env, ...more }, timeout: 60_000, maxBuffer: 2 ** 28 };
  return async () => {
    const running = promisify(execFile)(world.options.node, args, settings);
    running.child.stdin.on("error", () => {}).end(input);
    await running.catch(({ code, stderr }) =>
      Promise.reject(new Error(`exit ${code}: ${stderr.slice(0, 300)}`)),
    );
  };
}

const askwire = (world, args, settings) => node(world, [ASKWIRE, ...args], settings);
const fixed = (line) => (world) => askwire(world, line.split(" "));
const question = (world) => [world.prose("title"), "--body", world.markdown("blockText")];

const INITIALIZE = {
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } },
};

export const COMMANDS = {
  "node (an empty program, for scale)": (world) => node(world, ["--eval", ""]),
  "askwire --help": fixed("--help"),
  "askwire ask (approved as soon as shown)"(world) {
    const { slack, agent } = world;
    const [key, before] = [fresh("ask"), slack.messages().length];
    const ask = askwire(world, ["ask", ...question(world), "--key", key]);
    async function approve() {
      await slack.until(() => slack.messages().length > before, 30_000);
      await world.answer((await agent(`GET /v1/items?key=${key}`)).items[0]);
    }
    return () => Promise.all([ask(), approve()]);
  },
  "askwire post": (world) => askwire(world, ["post", machineOf(world).itemFile()]),
  "askwire notify": (world) => askwire(world, ["notify", ...question(world)]),
  "askwire list": fixed("list --session *"),
  "askwire wait": async (world) => askwire(world, ["wait", (await world.answered()).id]),
  "askwire close": async (world) => askwire(world, ["close", (await world.posted()).id]),
  "askwire answer": async (world) =>
    askwire(world, ["answer", (await world.posted()).id, "--approve", "--note", world.prose("note")], {
      env: { ASKWIRE_TOKEN: world.personToken },
    }),
  "askwire answer (to read it)": async (world) =>
    askwire(world, ["answer", (await world.posted()).id], { env: { ASKWIRE_TOKEN: world.personToken } }),
  "askwire ingest"(world) {
    machineOf(world).offlineFile();
    return askwire(world, ["ingest", "."]);
  },
  "askwire mcp (start and stop)": (world) =>
    askwire(world, ["mcp"], { input: `${JSON.stringify(INITIALIZE)}\n` }),
  "askwire hook claude-code (after a tool)"(world) {
    const event = {
      hook_event_name: "PostToolUse",
      session_id: "bench",
      cwd: machineOf(world).cwd,
      tool_name: "Write",
      tool_input: { file_path: "plan.md", content: world.markdown("plan") },
    };
    return askwire(world, ["hook", "claude-code"], { input: JSON.stringify(event) });
  },
  "askwire inbox list": fixed("inbox list"),
  "askwire inbox set": fixed("inbox set spare --channel C1"),
  "askwire agent list": fixed("agent list"),
  "askwire agent add": (world) => askwire(world, ["agent", "add", fresh("agent")]),
  "askwire audit": fixed("audit"),
};

/** It brings its own server, so it is the same in every world. */
export const SANDBOX = {
  "askwire sandbox (start and stop)": (world) => async () => {
    const { cwd, env } = machineOf(world);
    const child = spawn(world.options.node, [ASKWIRE, "sandbox", "--port", "0"], {
      cwd,
      env,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const exited = once(child, "exit");
    let printed = "";
    child.stdout.on("data", (chunk) => (printed += chunk));
    await until("the sandbox", () => printed.includes("ASKWIRE_TOKEN"), { seconds: 180 }).finally(() =>
      child.kill(),
    );
    await exited;
  },
};
