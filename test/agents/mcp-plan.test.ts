import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { overHttp } from "./mcp-client.ts";

const PLAN = "# Shop\n\nDatabase: undecided\nQueue: undecided\n";

async function startSessions() {
  const bot = await startBot({ rules: { plan: PLAN, starters: ["U1"] } });
  const starter = await bot.tokenOf("U1");
  const start = async (clientKey, task?) => {
    const { body } = await starter.post("/v1/inboxes/default/starts", { agent: "deployer", clientKey, task });
    return { name: body.session.name, ...(await overHttp(bot, { session: body.session.name })) };
  };
  return { bot, onPlan: await start("a"), onTask: await start("b", "Fix the build") };
}

test("a session started on the plan reads it, edits a passage or all of it, and is refused a stale edit", async () => {
  const { onPlan } = await startSessions();
  expect(await onPlan.toolNames()).toEqual(expect.arrayContaining(["read_plan", "edit_plan"]));
  const { text, revision } = await onPlan.call("read_plan");
  expect(text).toBe(PLAN);

  const edit = (fields) => onPlan.call("edit_plan", { revision, text: "Database: $& Postgres", ...fields });
  expect((await edit({ replace: "undecided" })).said).toMatch(/replace: occurs more than once/);
  expect((await edit({ replace: "Cache" })).said).toMatch(/replace: is not in the plan/);
  const saved = await edit({ replace: "Database: undecided" });
  for (const stale of [{}, { replace: "Queue: undecided" }])
    expect(await edit(stale)).toMatchObject({ isError: true, code: "revision_conflict" });
  expect((await onPlan.call("read_plan")).text).toBe("# Shop\n\nDatabase: $& Postgres\nQueue: undecided\n");

  await edit({ revision: saved.revision, text: "Start over" });
  expect((await onPlan.call("read_plan")).text).toBe("Start over");
});

test("any other session is told nothing of a plan, and cannot reach it under another's name", async () => {
  const { bot, onPlan, onTask } = await startSessions();
  for (const { client } of [onTask, await overHttp(bot), await overHttp(bot, { session: "unknown" })])
    expect(JSON.stringify(await client.listTools()) + client.getInstructions()).not.toMatch(/plan/i);

  for (const session of [undefined, onPlan.name]) {
    const read = await onTask.call("read_plan", { session });
    expect(read.isError).toBe(true);
    expect(read.said).not.toContain("undecided");
    expect((await onTask.call("edit_plan", { session, revision: 1, text: "Mine" })).isError).toBe(true);
  }
  expect((await onPlan.call("read_plan")).text).toBe(PLAN);
});
