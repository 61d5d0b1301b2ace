import { expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { botWithStarters, PLAN } from "./support.ts";

const planOf = (session) => `/v1/inboxes/default/plan?session=${session}`;

test("a session started on the plan edits it, and a write at a stale revision is refused", async () => {
  const bot = await botWithStarters();
  const { name } = await bot.start();
  const { body: read } = await bot.agent.get(planOf(name));
  expect(read.text).toBe(PLAN);

  const write = (text) => bot.agent.put(planOf(name), { text, revision: read.revision });
  expect((await write("Use Postgres.")).body).toEqual({ text: "Use Postgres.", revision: read.revision + 1 });
  expect(await write("Use files.")).toMatchObject({ status: 409, body: { code: "revision_conflict" } });
  expect((await bot.admin.get("/v1/admin/inboxes/default")).body.plan).toBe("Use Postgres.");
});

test("an admin's change to the plan makes an agent's write stale, and a change to another rule does not", async () => {
  const bot = await botWithStarters();
  const { name } = await bot.start();
  const revision = async () => (await bot.agent.get(planOf(name))).body.revision;
  const first = await revision();
  await bot.admin.patch("/v1/admin/inboxes/default", { undoSeconds: 5 });
  expect(await revision()).toBe(first);
  await bot.admin.patch("/v1/admin/inboxes/default", { plan: "Start over." });
  expect(await revision()).toBe(first + 1);
});

test("no other session can read or edit the plan: not one on a task, an ended one, or one on another inbox's", async () => {
  const bot = await botWithStarters();
  await bot.admin.put("/v1/admin/inboxes/other", { channel: "C1", plan: "Secret." });
  await bot.admin.patch("/v1/admin/agents/deployer", { inboxes: ["default", "other"] });
  const onTask = await bot.start({ task: "Fix it" });
  const ended = await bot.start();
  const onPlan = await bot.start();
  await bot.agent.delete(`/v1/sessions/${ended.name}`);

  for (const path of [
    planOf(onTask.name),
    planOf(ended.name),
    planOf("default"),
    `/v1/inboxes/other/plan?session=${onPlan.name}`,
  ]) {
    expect((await bot.agent.get(path)).status).toBe(403);
    expect((await bot.agent.put(path, { text: "Mine.", revision: 1 })).status).toBe(403);
  }
});

test("/askwire plan shows the plan as it now stands", async () => {
  const bot = await botWithStarters();
  const person = bot.slack.as("U3");
  await person.command("/askwire plan");
  const modal = await person.open(await bot.tells("U3", /revision 1/), "View all");
  expect(textOf(modal)).toContain("Keep the aardvark module small.");
});

test("deleting the inbox deletes the plan, its copies and the tasks from every table", async () => {
  const bot = await botWithStarters();
  const { name } = await bot.start();
  await bot.start({ task: "Feed the aardvark" });
  const tablesHoldingIt = async () => {
    const tables = await bot.sql`select tablename from pg_tables where schemaname = 'public' order by 1`;
    const found = [];
    for (const { tablename } of tables) {
      const rows = await bot.sql`select from ${bot.sql(tablename)} t where t::text like '%aardvark%'`;
      if (rows.count > 0) found.push(tablename);
    }
    return found;
  };
  expect(await tablesHoldingIt()).toEqual(["deliveries", "inboxes", "starts"]);
  await bot.admin.delete("/v1/admin/inboxes/default");
  expect(await tablesHoldingIt()).toEqual([]);
  expect((await bot.agent.get(`/v1/sessions/${name}`)).body.state).toBe("ended");
});
