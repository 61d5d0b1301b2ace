import { existsSync, globSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HAS_ASKED } from "../../src/agents/claude-code/session-files.ts";
import { labelsOf } from "../../src/sandbox/slack.ts";
import { APPROVAL } from "../support/bot.ts";
import { decisionIn, SESSION, startSession } from "./hook-process.ts";
import { overStdio } from "./mcp-client.ts";

const OWN_TOOL = "mcp__plugin_askwire_askwire__post_to_inbox";
const WAKING = { args: ["--wake"] };

test("Askwire's own tools are allowed, in this session whatever the model wrote, and with the server down", async () => {
  const { bot, send } = await startSession();
  await bot.stop();
  const call = {
    tool_name: OWN_TOOL,
    tool_input: { key: "a", session: "another" },
    mcp_server: { source: "plugin" },
  };
  const updatedInput = { key: "a", session: SESSION };
  const [before, asked] = await Promise.all([send("PreToolUse", call), send("PermissionRequest", call)]);
  expect(before.reply.hookSpecificOutput).toEqual({
    hookEventName: "PreToolUse",
    permissionDecision: "allow",
    updatedInput,
  });
  expect(decisionIn(asked)).toEqual({ behavior: "allow", updatedInput });
});

test("a session that exits closes its prompts, keeps its asks, and is revived and woken by a resume", async () => {
  const { bot, owner, prompt, send } = await startSession();
  await send("SessionStart");
  const ask = await bot.ask({ session: SESSION });
  const { card, ended } = await prompt("make deploy");
  await bot.shows(card, /Claude Code in shop \(0b5c1d52\)/);

  await send("SessionEnd");
  expect(decisionIn(await ended)).toBeUndefined();
  expect(labelsOf(await bot.shows(card, /Closed.*The session has ended/s))).toEqual([]);
  await owner.click(await bot.shows(ask.card, /ended/), "Approve");

  expect(await send("SessionStart", { source: "resume" }, WAKING)).toMatchObject({ code: 2 });
  expect((await bot.agent.get(`/v1/sessions/${SESSION}`)).body.state).toBe("running");
});

test.for([
  ["SessionEnd", undefined],
  ["Stop", WAKING],
])("%s leaves a person the Undo of an answer that the model has not seen", async ([name, options]) => {
  const { bot, owner, send } = await startSession();
  const { item, card } = await bot.ask({ session: SESSION, needsReply: false });
  await owner.click(card, "Approve");
  expect(await send(name, {}, options)).toMatchObject({ code: 0, stderr: "" });
  await owner.click(await bot.cardOf(item), "Undo");
  expect((await bot.read(item)).status).toBe("open");
});

test("a session's start posts what was spooled", async () => {
  const { bot, send, cardWith, cwd, env } = await startSession();
  await bot.stop();
  const { call, client } = await overStdio({ cwd, env });
  const { path } = await call("post_to_inbox", APPROVAL);
  await client.close();
  await bot.restart();
  await send("SessionStart");
  expect(readFileSync(path, "utf8")).toContain("status: ingested");
  await cardWith("Deploy api");
});

test("the plugin's address and token win over the environment, which a project can set", async () => {
  const { bot, send } = await startSession();
  const other = await bot.addAgent({ name: "other" });
  const plugin = { CLAUDE_PLUGIN_OPTION_URL: bot.url, CLAUDE_PLUGIN_OPTION_TOKEN: other.token };
  await send("SessionStart", {}, { env: { ...plugin, ASKWIRE_URL: `${bot.url}/elsewhere` } });
  expect((await other.get("/v1/sessions")).body.sessions).toHaveLength(1);
});

describe("an idle session", () => {
  const watcherIn = ({ ASKWIRE_DATA_DIR: data }) =>
    readdirSync(data, { recursive: true })
      .filter((name) => name.endsWith("watcher"))
      .map((name) => readFileSync(join(data, name), "utf8"))[0];

  test("is woken once, by its own answer only, and told to read it rather than told it", async () => {
    const { bot, owner, fire, send } = await startSession();
    const [own, others] = [
      await bot.ask({ session: SESSION }),
      await bot.ask({ key: "theirs", session: "another" }),
    ];
    const { ended } = fire("Stop", {}, WAKING);
    await owner.click(others.card, "Approve");
    await owner.click(own.card, "Approve");
    expect(await ended).toMatchObject({
      code: 2,
      stderr:
        "Your Askwire item deploy has been answered.\nCall read_inbox to see what was said, and by whom.\n",
    });
    expect(await bot.mail(`?session=${SESSION}`)).toHaveLength(1);
    expect(await send("Stop", {}, WAKING)).toMatchObject({ code: 0 });
  });

  test("has one watcher, however many turns have ended", async () => {
    const { bot, owner, fire, env } = await startSession();
    const { card } = await bot.ask({ session: SESSION });
    const first = fire("Stop", {}, WAKING);
    await expect.poll(() => watcherIn(env)).toBeTruthy();
    const second = fire("Stop", {}, WAKING);
    expect(await first.ended).toMatchObject({ code: 0 });
    await owner.reply(card, "Which region?");
    expect(await second.ended).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("has a new comment"),
    });
  });

  test("that asked during an outage is woken after it", async () => {
    const { bot, owner, fire, send, cardWith, cwd, env } = await startSession();
    await bot.stop();
    await send("PreToolUse", { tool_name: OWN_TOOL, tool_input: APPROVAL });
    const { call, client } = await overStdio({ cwd, env }, { ASKWIRE_SESSION: "from-the-shell" });
    await call("post_to_inbox", { ...APPROVAL, session: SESSION });
    await client.close();
    const { ended } = fire("Stop", {}, WAKING);
    await expect.poll(() => watcherIn(env)).toBeTruthy();
    await bot.restart();
    await owner.click(await cardWith("Deploy api"), "Approve");
    expect(await ended).toMatchObject({ code: 2 });
  });

  test("that was resumed during an outage is revived and woken after it", async () => {
    const { bot, owner, fire, send, env } = await startSession();
    const { card } = await bot.ask({ session: SESSION });
    await send("SessionEnd");
    await owner.click(await bot.shows(card, /ended/), "Approve");
    await bot.stop();
    const { ended } = fire("SessionStart", { source: "resume" }, WAKING);
    await expect.poll(() => existsSync(env.ASKWIRE_DATA_DIR) && watcherIn(env)).toBeTruthy();
    await bot.restart();
    expect(await ended).toMatchObject({ code: 2 });
    expect((await bot.agent.get(`/v1/sessions/${SESSION}`)).body.state).toBe("running");
  });

  test("that asked before it was resumed is remembered as one that waits out an outage", async () => {
    const { bot, fire, env } = await startSession();
    await bot.ask({ session: SESSION });
    fire("SessionStart", { source: "resume" }, WAKING);
    await expect.poll(() => globSync(`${env.ASKWIRE_DATA_DIR}/**/${HAS_ASKED}`)).toHaveLength(1);
  });

  test("has no watcher under claude -p, whose exit it would hold up", async () => {
    const { bot, send } = await startSession();
    await bot.ask({ session: SESSION });
    expect(await send("Stop", {}, { ...WAKING, env: { CLAUDE_CODE_SESSION_ATTENDED: "0" } })).toMatchObject({
      code: 0,
    });
  });
});
