import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLAUDE_MOVES } from "../runner/support/moves.ts";
import { keepsEveryPromise } from "../runner/support/promises.ts";
import { held, startRig, times } from "../runner/support/rig.ts";
import { addClaude } from "./support/claude.ts";
import { ASKWIRE, newMachine } from "./support/machine.ts";

function commandLineOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8");
  } catch {
    return "";
  }
}

function realClaude(_bot, model) {
  const machine = newMachine();
  addClaude(machine, model);
  return {
    machine,
    args: ["claude-code"],
    start: (args, env) => machine.start(process.execPath, [ASKWIRE, ...args], env),
    moves: CLAUDE_MOVES,
    hasDeployed: () => existsSync(join(machine.project, "deployed")),
    isLive: () => readdirSync("/proc").some((pid) => commandLineOf(pid).includes(machine.home)),
    forget: () => rmSync(join(machine.home, ".claude/projects"), { recursive: true }),
  };
}

keepsEveryPromise(realClaude);

test("a task stays text: it runs no slash command and attaches no file", async () => {
  const rig = await startRig(realClaude);
  rig.machine.write(join(rig.machine.project, "notes.txt"), "quagga");
  await rig.run();
  await rig.bot.start({ task: "/cost of @notes.txt" });
  const { news, transcript } = await rig.turn(1);
  expect(news).toContain("/cost of @notes.txt");
  expect(transcript).not.toContain("quagga");
});

test("a session on the plan can edit it, and has no tool that waits", async () => {
  const rig = await startRig(realClaude);
  rig.model.continueWith({ call: "edit_plan", input: { revision: 1, replace: "small", text: "tiny" } });
  await rig.run();
  await rig.says((await rig.bot.start()).card, "Finished.");
  expect((await rig.bot.admin.get("/v1/admin/inboxes/default")).body.plan).toContain("module tiny");
  expect(rig.model.turns[0].tools.map(({ name }) => name).join()).not.toContain("wait_for_answer");
});

test("with the plugin installed too, a prompt is one card, and the note on its approval reaches the model", async () => {
  const rig = await startRig(realClaude);
  const { bot, machine } = rig;
  const settings = { ASKWIRE_URL: bot.url, ASKWIRE_TOKEN: bot.agent.token };
  await machine.run(process.execPath, [ASKWIRE, "install", "claude-code", "--after", "0"], settings);
  rig.model.continueWith(rig.moves.guarded);
  await rig.run();
  const { card } = await bot.start({ task: "Fix it" });
  await rig.answerNext({ reply: "approved", note: "Only this once" });
  await rig.says(card, "Finished.");

  expect(rig.model.turns[1].news).toContain("Only this once");
  expect(rig.model.turns[0].tools.filter((tool) => tool.name.endsWith("post_to_inbox"))).toHaveLength(1);
  expect((await bot.agent.get("/v1/items?session=*")).body.items).toHaveLength(1);
});

test("a reply that joined a running turn is not sent again after a crash", async () => {
  const rig = await startRig(realClaude);
  const step = held({ call: "read_inbox" });
  rig.model.continueWith(step, held());
  const runner = await rig.run();
  const { card } = await rig.bot.start({ task: "Fix the okapi" });
  await rig.turn(1);
  await rig.starter.reply(card, "Use the quagga");
  await rig.drained();
  step.release();
  expect((await rig.turn(2)).news).toContain("quagga");
  await runner.kill();
  await rig.run();
  await rig.says(card, "Finished.");
  const transcript = await rig.finalTranscript(card);
  expect([times(transcript, "okapi"), times(transcript, "quagga")]).toEqual([1, 1]);
});

test("a session does not rest while a subagent works in the background", async () => {
  const rig = await startRig(realClaude);
  const subagent = held({ say: "Found the quagga." });
  const step = ({ transcript, news }) =>
    transcript.includes("okapi")
      ? { say: news.includes("quagga") ? "It reported." : "Delegated." }
      : subagent();
  const input = {
    description: "Search",
    prompt: "Search.",
    subagent_type: "general-purpose",
    run_in_background: true,
  };
  rig.model.continueWith({ call: "Agent", input }, step, step, step);
  await rig.run(["--idle", "0"]);
  const { card } = await rig.bot.start({ task: "Fix the okapi" });
  await rig.turn(3);
  await rig.says(card, "Delegated.");
  subagent.release();
  await expect.poll(() => rig.thread(card)).toMatch("It reported.");
});

test("a command left running in the background does not hold the slot", async () => {
  const rig = await startRig(realClaude);
  rig.model.continueWith({ call: "Bash", input: { command: "sleep 600", run_in_background: true } });
  await rig.run(["--max-sessions", "1", "--", "--allowedTools", "Bash"]);
  await rig.says((await rig.bot.start({ task: "Serve" })).card, "Finished.");
  expect(rig.model.turns[1].result).toContain("background");
  await rig.says((await rig.bot.start({ task: "Next" })).card, "Finished.");
});
