import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { promisify } from "node:util";
import { ASKWIRE } from "../support/askwire.js";
import { until } from "../support/pacing.js";
import { fresh } from "./inputs.js";
import { machineOf, newMachine } from "./machine.js";

/** Makes the run that is to be timed, from start to exit. Any exit code but 0 throws. */
function node(world, args, { env: more, input = "", machine = machineOf(world) } = {}) {
  const { cwd, env } = machine;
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

const writing = (world) => ({
  tool_name: "Write",
  tool_input: { file_path: "plan.md", content: world.markdown("plan") },
});

function hook(world, name, fields, args = []) {
  const event = { hook_event_name: name, session_id: "bench", cwd: machineOf(world).cwd, ...fields };
  return askwire(world, ["hook", "claude-code", ...args], { input: JSON.stringify(event) });
}

/** Runs a command that waits, until its card shows. `query` lists the item that it posts. */
function untilShown(world, query, run) {
  const { slack, agent } = world;
  const before = slack.messages().length;
  const approve = async () => world.answer((await agent(`GET /v1/items?${query}`)).items[0]);
  return async () => {
    const running = run();
    await Promise.race([running, slack.until(() => slack.messages().length > before, 30_000)]);
    return { untimed: () => Promise.all([running, approve()]) };
  };
}

/** Both timings of such a command. The second also holds the answering, and the answer's way back. */
const shownAndApproved = (name, prepare) => ({
  [`${name}, until its card shows)`]: prepare,
  async [`${name}, approved at once, until it exits)`](world) {
    const show = await prepare(world);
    return async () => (await show()).untimed();
  },
});

function asking(world) {
  const key = fresh("ask");
  return untilShown(world, `key=${key}`, askwire(world, ["ask", ...question(world), "--key", key]));
}

async function promptingForEdit(world) {
  await world.admin("PATCH /v1/admin/agents/bench", { owner: "U1" });
  const session = fresh("session");
  const lines = Array.from(
    { length: 450 },
    (_, at) => `export const longest_wait_of_queue_${at} = seconds(${at} * 60);`,
  );
  const edit = {
    file_path: "limits.ts",
    old_string: lines.join("\n"),
    new_string: lines.with(7, "").join("\n"),
  };
  const event = { session_id: session, tool_name: "Edit", tool_input: edit };
  return untilShown(world, `session=${session}`, hook(world, "PermissionRequest", event, ["--after", "0"]));
}

/** On a machine of its own, so that no later command drains what it spools, but not with a cold compile cache. */
async function offline(world, args) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const env = {
    ASKWIRE_URL: `http://127.0.0.1:${server.address().port}`,
    XDG_CACHE_HOME: `${machineOf(world).env.HOME}/.cache`,
  };
  await once(server.close(), "close");
  return askwire(world, args, { env, machine: newMachine(world) });
}

async function machineWithHistory(world) {
  const machine = newMachine(world);
  for (let step = 0; step < 1000; step++)
    machine.offlineFile({ type: "progress_event", summary: world.prose("title"), status: "ingested" });
  await askwire(world, ["ingest", "."], { machine })();
  return machine;
}

const INITIALIZE = {
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "bench", version: "1" } },
};

export const emptyNode = (world) => node(world, ["--eval", ""]);

export const COMMANDS = {
  "askwire --help": fixed("--help"),
  ...shownAndApproved("askwire ask (an approval", asking),
  "askwire post": (world) => askwire(world, ["post", machineOf(world).itemFile()]),
  "askwire post (spooled)": (world) => offline(world, ["post", machineOf(world).itemFile()]),
  "askwire notify": (world) => askwire(world, ["notify", ...question(world)]),
  "askwire notify (spooled)": (world) => offline(world, ["notify", ...question(world)]),
  async "askwire notify (past 1,000 marked files)"(world) {
    world.machineWithHistory ??= await machineWithHistory(world);
    return askwire(world, ["notify", ...question(world)], { machine: world.machineWithHistory });
  },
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
  ...Object.fromEntries(
    ["PostToolUse", "PostToolUseFailure", "SubagentStop", "Stop", "SessionEnd"].map((name) => [
      `askwire hook claude-code (${name})`,
      (world) => hook(world, name, writing(world)),
    ]),
  ),
  ...Object.fromEntries(
    ["SessionStart", "Interrupt", "Stop"].map((name) => [
      `askwire hook claude-code (${name}, --wake with nothing open)`,
      (world) => hook(world, name, {}, ["--wake"]),
    ]),
  ),
  "askwire hook claude-code (PreToolUse)": (world) =>
    hook(world, "PreToolUse", { tool_name: "mcp__plugin_askwire_askwire__read_inbox", tool_input: {} }),
  ...shownAndApproved("askwire hook claude-code (PermissionRequest for a 27 KB edit", promptingForEdit),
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
