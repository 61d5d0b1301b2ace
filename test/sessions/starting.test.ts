import { expect, test } from "vitest";
import { labelsOf, pingsOf, textOf } from "../../src/sandbox/slack.ts";
import { startBot } from "../support/bot.ts";
import { botWithStarters, PLAN } from "./support.ts";

test("a task is the session's first message, and the plan is neither sent nor copied", async () => {
  const bot = await botWithStarters();
  const { name, session, card } = await bot.start({ task: "  Fix *it* <!channel>\n" });

  expect(session).toMatchObject({ state: "waiting", brief: "task" });
  expect((await bot.agent.get("/v1/sessions")).body.sessions).toMatchObject([{ name, brief: "task" }]);
  const mail = await bot.allMail();
  expect(mail).toMatchObject([
    {
      type: "session.start",
      data: { session: name, brief: "task", text: "Fix *it* <!channel>", repository: "acme/api" },
    },
  ]);
  expect(JSON.stringify([mail, card])).not.toMatch(/plan|aardvark/i);
  expect(await bot.sql`select task, plan_copy from starts`).toMatchObject([{ plan_copy: null }]);
  expect(textOf(card)).toMatch(/Fix \*it\* <!channel>[^]*Waiting for a runner/);
  expect(pingsOf(card).join()).not.toMatch(/channel/);
});

test("without a task the first message is the plan, with the advice to keep it up", async () => {
  const bot = await botWithStarters();
  const { session, card } = await bot.start();
  expect(session.brief).toBe("plan");
  expect((await bot.allMail())[0].data).toMatchObject({
    text: PLAN,
    instructions: expect.stringContaining("edit_plan"),
  });
  expect(textOf(card)).toContain("Keep the aardvark module small.");
});

test("the database refuses a start with both a task and a plan, or with neither", async () => {
  const bot = await botWithStarters();
  await bot.start({ task: "Fix it" });
  await expect(bot.sql`update starts set plan_copy = 'too'`).rejects.toThrow("task_or_plan");
  await expect(bot.sql`update starts set task = null`).rejects.toThrow("task_or_plan");
});

test("a blank task, one that is too long, one with a credential, and neither task nor plan start nothing", async () => {
  const bot = await botWithStarters({ rules: { plan: undefined } });
  const credential = `use ${["ghp", "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"].join("_")}`;
  for (const task of [" \n ", "x".repeat(16_001), credential, undefined]) {
    expect(await bot.tryStart({ task })).toMatchObject({ status: 400, body: { errors: [{ path: "task" }] } });
  }
  expect((await bot.tryStart({ task: "Fix it", agent: "nobody" })).status).toBe(404);
  expect((await bot.agent.get("/v1/sessions")).body.sessions).toEqual([]);
});

test("a task at its bound in JSON's widest escapes is taken, and all of it can be read behind View all", async () => {
  const bot = await botWithStarters();
  const person = await bot.tokenOf("U2");
  const body = `{"agent":"deployer","clientKey":"k","task":" ${"\\ud83d\\ude00".repeat(16_000)} "}`;
  expect((await person.post("/v1/inboxes/default/starts", body)).status).toBe(201);
  expect((await bot.allMail())[0].data.text).toBe("😀".repeat(16_000));

  const reader = bot.slack.as("U3");
  let page = await reader.open(await bot.slack.messageWith("Waiting for a runner"), "View all");
  let text = textOf(page);
  while (labelsOf(page).includes("Next")) text += textOf((page = await reader.open(page, "Next")));
  expect(text.match(/😀/gu)).toHaveLength(16_000);
});

test("a repeated clientKey starts one session, even when the repeats race", async () => {
  const bot = await botWithStarters();
  const answers = await Promise.all([1, 2, 3].map(() => bot.tryStart({ task: "Fix it", clientKey: "same" })));
  expect(answers.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 200, 201]);
  expect(new Set(answers.map(({ body }) => body.session.name)).size).toBe(1);
  expect(await bot.allMail()).toHaveLength(1);
});

test("by default nobody may start an agent", async () => {
  const bot = await startBot();
  const person = await bot.tokenOf("U1");
  const refused = await person.post("/v1/inboxes/default/starts", {
    agent: "deployer",
    clientKey: "k",
    task: "Go",
  });
  expect(refused).toMatchObject({ status: 403, body: { code: "may_not_start" } });
  await bot.slack.as("U1").command("/askwire start Go");
  await bot.tells("U1", /Nobody may start/);
  expect(await bot.mail("?session=*")).toEqual([]);
});

test("someone who is not a starter is refused by token and by command, and so is a guest in a starters' group", async () => {
  const bot = await botWithStarters();
  bot.slack.directory.groups.get("S1").members.push("UGUEST");
  for (const user of ["U3", "UGUEST"]) {
    expect((await bot.tryStart({ task: "Go" }, await bot.tokenOf(user))).status).toBe(403);
    await bot.slack.as(user).command("/askwire start Go");
    await bot.tells(user, /may start and steer/);
  }
  expect(await bot.allMail()).toEqual([]);
});

test("naming a new starter is announced in the channel", async () => {
  const bot = await botWithStarters();
  await bot.admin.patch("/v1/admin/inboxes/default", { starters: ["S1", "U3"] });
  expect(textOf(await bot.slack.messageWith("may now start agents"))).toContain("U3");
});

test.each(["socket", "http"])(
  "in %s mode /askwire start takes the task as typed, and once if Slack repeats it",
  async (mode) => {
    const bot = await botWithStarters({ mode });
    const command = {
      command: "/askwire",
      text: "start run a &amp;&amp; b &gt; *out*",
      user_id: "U2",
      channel_id: "C1",
      team_id: "T1",
      trigger_id: "1.2.3",
    };
    for (let copy = 0; copy < 2; copy++)
      expect((await bot.slack.send("slash_commands", command)).acked).toBe(true);
    expect(await bot.allMail()).toMatchObject([{ data: { text: "run a && b > *out*", by: { id: "U2" } } }]);
  },
);

test("the modal takes a task longer than one of Slack's inputs, for the agent that is picked", async () => {
  const bot = await botWithStarters();
  const other = await bot.addAgent({ name: "reviewer" });
  const person = bot.slack.as("U1");
  await person.command("/askwire start");
  await person.fill({ Agent: ["reviewer"], Task: "a".repeat(3000) });
  const modal = await person.open(person.modal(), "More room");
  expect(await person.submit({ "Task, part 2": "b".repeat(3000) })).toMatchObject({ outcome: "closed" });
  await person.submit({}, modal);

  const { deliveries } = (await other.get("/v1/deliveries?session=*")).body;
  expect(deliveries.map(({ data }) => data.text)).toEqual([`${"a".repeat(3000)}\n${"b".repeat(3000)}`]);
  expect(await bot.allMail()).toEqual([]);
});

test("the modal refuses a blank task beside its field, and starts on the plan when nothing is typed", async () => {
  const bot = await botWithStarters();
  const person = bot.slack.as("U1");
  await person.command("/askwire start");
  expect((await person.submit({ Task: "  " })).errors.Task).toMatch(/blank/);
  expect(await bot.allMail()).toEqual([]);
  await person.submit({ Task: null });
  expect(await bot.allMail()).toMatchObject([{ data: { brief: "plan" } }]);
});
