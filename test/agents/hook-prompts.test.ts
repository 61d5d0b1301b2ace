import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { labelsOf, textOf } from "../../src/sandbox/slack.ts";
import { bash, decisionIn, SESSION, startSession } from "./hook-process.ts";

const QUIET = { code: 0, reply: undefined };

test("only the owner's approval allows a command, also across a restart, and its note follows the result", async () => {
  const { bot, owner, prompt, send } = await startSession();
  const { card, ended } = await prompt("npm publish");
  await bot.slack.as("U2").click(card, "Approve");
  await bot.tells("U2", /./);
  await bot.restart();
  await expect.poll(() => bot.slack.openSockets).toBe(1);
  await owner.open(card, "Add a note");
  await owner.submit({ "Your decision": ["Approve"], Note: "Tag it too" });
  expect(decisionIn(await ended)).toEqual({ behavior: "allow", updatedInput: { command: "npm publish" } });

  const { reply } = await send("PostToolUse", { ...bash("npm publish"), duration_ms: 0 });
  expect(reply.hookSpecificOutput.additionalContext).toMatch(/"Developer".*approved. Note: "Tag it too"/);
  expect(textOf(await bot.shows(card, /deployer has it/))).not.toMatch(/terminal/);
  expect(await bot.mail("?session=*")).toEqual([]);
});

test("questions are decided only once each has its answer", async () => {
  const { owner, fire, cardWith } = await startSession();
  const options = [{ label: "Yes" }, { label: "No" }];
  const questions = ["Cache?", "Queue?"].map((question) => ({ question, options }));
  const { ended } = fire("PermissionRequest", { tool_name: "AskUserQuestion", tool_input: { questions } });
  await owner.click(await cardWith("Queue?"), "No");
  await owner.click(await cardWith("Cache?"), "Yes");
  expect(decisionIn(await ended).updatedInput).toEqual({
    questions,
    answers: { "Cache?": "Yes", "Queue?": "No" },
  });
});

describe("there is no decision, and the hook says why,", () => {
  function expectLeftToTerminal({ code, reply }, why) {
    expect({ code, reply }).toEqual({ code: 0, reply: { systemMessage: expect.stringMatching(why) } });
  }
  const TOKEN = `ghp_${"a1B2c3D4e5".repeat(3)}f6G7h8`;

  test.each([
    ["without an owner", { agent: { owner: undefined } }, "ls", {}, /owner.*askwire agent set/],
    ["without a token", {}, "ls", { ASKWIRE_TOKEN: "" }, /ASKWIRE_TOKEN is not set/],
    ["for a command too long to show whole", {}, "echo hello\n".repeat(7000), {}, /cannot be shown whole/],
    ["where a mask could hide a command", {}, `echo ${TOKEN} | sh`, {}, /credential|token/],
  ])("%s", async (_name, botOptions, command, env, why) => {
    const { bot, send } = await startSession(botOptions);
    expectLeftToTerminal(await send("PermissionRequest", bash(command), { env }), why);
    expect((await bot.agent.get("/v1/items?session=*")).body.items).toEqual([]);
  });

  test("with the server down, and nothing is spooled", async () => {
    const { bot, send, cwd } = await startSession();
    await bot.stop();
    expectLeftToTerminal(await send("PermissionRequest", bash("ls")), /No Askwire server answers/);
    expect(readdirSync(cwd)).toEqual([".git"]);
  });

  test("when the card expires", async () => {
    const { bot, prompt } = await startSession();
    const { ended } = await prompt("make deploy");
    await bot.advance(86_400);
    expectLeftToTerminal(await ended, /Nobody answered in time/);
  });

  test("when the agent rewords the card to get its yes", async () => {
    const { bot, prompt } = await startSession();
    const { ended, card } = await prompt("make deploy");
    const [{ key }] = (await bot.agent.get("/v1/items?session=*")).body.items;
    await bot.agent.post("/v1/items", {
      key,
      session: SESSION,
      title: "List files?",
      response: { type: "approval" },
    });
    expectLeftToTerminal(await ended, /superseded/);
    await bot.shows(card, /Closed/);
  });
});

test("why a prompt got no card is said again, once, when the turn ends", async () => {
  const { send } = await startSession({ agent: { owner: undefined } });
  await send("PermissionRequest", bash("ls"));
  expect((await send("Stop")).reply).toEqual({ systemMessage: expect.stringContaining("owner") });
  expect(await send("Stop")).toMatchObject(QUIET);
});

test("bad input and bad usage never exit 2, which would block the call", async () => {
  const { send } = await startSession();
  const results = await Promise.all([
    send("", {}, { input: "not json" }),
    send("", {}, { input: "null" }),
    send("PermissionRequest", bash("ls"), { args: ["--after", "soon"] }),
  ]);
  expect(results).toMatchObject([
    { code: 1, reply: undefined, stderr: expect.stringContaining("not a Claude Code hook event") },
    { code: 1, reply: undefined, stderr: expect.stringContaining("needs hook_event_name") },
    { code: 1, reply: undefined, stderr: expect.stringContaining("Give a duration") },
  ]);
});

describe("a prompt that is answered in the terminal", () => {
  test("before its delay is never posted", async () => {
    const { bot, fire, send, env } = await startSession();
    const { ended } = fire("PermissionRequest", bash("ls"), { args: ["--after", "1m"] });
    await expect
      .poll(() => readdirSync(env.ASKWIRE_DATA_DIR, { recursive: true }).join())
      .toContain("prompt-");
    await send("PostToolUse", bash("ls"));
    expect(await ended).toMatchObject(QUIET);
    expect((await bot.agent.get("/v1/items?session=*")).body.items).toEqual([]);
  });

  test("loses its card when the tool has run, and another prompt keeps its own", async () => {
    const { bot, prompt, send } = await startSession();
    const [ran, other] = await Promise.all([prompt("make build"), prompt("make deploy")]);
    await send("PostToolUse", { ...bash("make deploy"), session_id: "another" });
    await send("PostToolUseFailure", bash("make build"));
    expect(await ran.ended).toMatchObject(QUIET);
    expect(labelsOf(await bot.shows(ran.card, /Answered in the terminal, and the tool ran/))).toEqual([]);
    expect(labelsOf(bot.slack.current(other.card))).toContain("Approve");
  });

  test("loses its card as soon as Claude Code's status shows the dialog gone", async () => {
    const { bot, prompt, home } = await startSession();
    mkdirSync(join(home, ".claude/sessions"), { recursive: true });
    const show = (status) => writeFileSync(join(home, ".claude/sessions/7.json"), JSON.stringify({ status }));
    show("waiting");
    const { card, ended } = await prompt("make build", {}, { env: { CLAUDE_PID: "7" } });
    show("busy");
    expect(await ended).toMatchObject(QUIET);
    await bot.shows(card, /Answered in the terminal/);
  });

  test("with a No, which ends the hook, loses its card", async () => {
    const { bot, prompt } = await startSession();
    const { card, child, ended } = await prompt("make build");
    child.kill("SIGTERM");
    expect(await ended).toMatchObject(QUIET);
    await bot.shows(card, /Declined or cancelled in the terminal/);
  });

  test("loses its card at the turn's end at the latest, unless it is a subagent's", async () => {
    const { bot, prompt, send } = await startSession();
    const [own, subagents] = await Promise.all([
      prompt("make build"),
      prompt("make test", { agent_id: "a1" }),
    ]);
    await send("Stop");
    await bot.shows(own.card, /in the terminal/);
    expect(labelsOf(bot.slack.current(subagents.card))).toContain("Approve");
  });

  test.each([
    ["Decline", "deny", 0],
    ["Approve", "allow", 60_000],
  ])("has a card that says so even after %s in Slack", async (control, behavior, duration_ms) => {
    const { bot, owner, prompt, send } = await startSession();
    const { card, ended } = await prompt("make deploy");
    await owner.click(card, control);
    expect(decisionIn(await ended).behavior).toBe(behavior);
    await send("PostToolUse", { ...bash("make deploy"), duration_ms });
    const redrawn = await bot.shows(
      card,
      /in the terminal, and the tool ran. The answer given here .* had no effect/,
    );
    expect(textOf(redrawn)).toContain("make deploy");
    expect(labelsOf(redrawn)).toEqual([]);
  });
});

test("a decline stands on its card when the same command is approved later", async () => {
  const { bot, owner, prompt, fire, send } = await startSession();
  const first = await prompt("make deploy");
  await owner.click(first.card, "Decline");
  await first.ended;
  const second = fire("PermissionRequest", bash("make deploy"));
  await expect.poll(() => bot.slack.messages()).toHaveLength(2);
  await send("PostToolUse", bash("make deploy"));
  await second.ended;
  const { items } = (await bot.agent.get("/v1/items?session=*")).body;
  expect(items.map(({ status }) => status).sort()).toEqual(["answered", "closed"]);
});
