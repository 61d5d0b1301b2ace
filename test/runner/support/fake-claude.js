#!/usr/bin/env node
// Claude Code's stream-json, as far as the runner depends on it. Like the real one, it keeps its queue in memory,
// skips a repeated uuid only once that was answered, and works on when its parent dies.
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import { createInterface } from "node:readline";
import { callTool, think } from "./think.js";

const { argv, env, pid } = process;
const option = (name) => (argv.includes(name) ? argv[argv.indexOf(name) + 1] : undefined);
const emit = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);
process.stdout.on("error", () => {});
if (argv.includes("--version")) process.exit(0);

fs.appendFileSync(`${env.HOME}/launches`, `${JSON.stringify({ argv, env, pid, cwd: process.cwd() })}\n`);
if (argv.includes("--bad-flag")) {
  console.error("error: unknown option '--bad-flag'");
  process.exit(1);
}

const folder = `${env.HOME}/.claude/projects/project`;
const transcript = `${folder}/${option("--resume") ?? option("--session-id")}.jsonl`;
if (fs.existsSync(transcript) !== argv.includes("--resume")) {
  if (argv.includes("--resume")) emit({ type: "result", startup_failure_reason: "resume_target_not_found" });
  process.exit(1);
}
fs.mkdirSync(folder, { recursive: true });
const history = () =>
  fs.existsSync(transcript)
    ? fs
        .readFileSync(transcript, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    : [];
const keep = (entry) => fs.appendFileSync(transcript, `${JSON.stringify(entry)}\n`);
const { askwire } = JSON.parse(fs.readFileSync(option("--mcp-config"), "utf8")).mcpServers;
const responses = new EventEmitter();
const receipt = (command_uuid, state) => emit({ type: "command_lifecycle", command_uuid, state });

const state = (now) => emit({ type: "system", subtype: "session_state_changed", state: now });

async function runTurn({ uuid, message }) {
  state("running");
  keep({ uuid, ...message });
  const system = { role: "system", content: option("--append-system-prompt") };
  for (;;) {
    const tools = ["post_to_inbox", "Bash", "AskUserQuestion"];
    const { say, call, input } = await think(env.MODEL_URL, [system, ...history()], tools);
    keep({ role: "assistant", content: say ?? call, answers: uuid });
    if (!call) return { result: say };
    if (call === "post_to_inbox") {
      keep({ role: "tool", content: await callTool(askwire, call, input) });
      continue;
    }
    const request_id = randomUUID();
    emit({
      type: "control_request",
      request_id,
      request: { subtype: "can_use_tool", tool_name: call, input },
    });
    const [decision] = await once(responses, request_id);
    if (call === "Bash" && decision.behavior === "allow") fs.writeFileSync("deployed", "");
    keep({
      role: "tool",
      content: decision.message ?? JSON.stringify(decision.updatedInput.answers ?? "ran"),
    });
    if (decision.interrupt) return { is_error: true };
  }
}

let queue = Promise.resolve();
for await (const text of createInterface(process.stdin)) {
  const line = JSON.parse(text);
  if (line.type === "control_response") responses.emit(line.response.request_id, line.response.response);
  else if (history().some(({ answers }) => answers === line.uuid)) receipt(line.uuid, "completed");
  else {
    receipt(line.uuid, "queued");
    queue = queue.then(async () => {
      emit({ type: "result", uuid: randomUUID(), ...(await runTurn(line)) });
      receipt(line.uuid, "completed");
      state("idle");
    });
  }
}
