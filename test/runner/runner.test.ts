import { expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { startReceiver } from "../support/receiver.ts";
import { fakeClaude, fakeEve, isRunning } from "./support/fakes.ts";
import { held, startRig, times } from "./support/rig.ts";

const sessionOf = async ({ bot }, { name }) => (await bot.agent.get(`/v1/sessions/${name}`)).body;

test("past the cap a start waits unclaimed, and an idle session gives up its slot and its process", async () => {
  const rig = await startRig(fakeClaude);
  const step = held();
  rig.model.continueWith(step);
  await rig.run(["--max-sessions", "1"]);
  const first = await rig.bot.start({ task: "First" });
  await rig.turn(1);
  const second = await rig.bot.start({ task: "Second" });
  const stopped = await rig.bot.start({ task: "Never" });
  await rig.starter.click(stopped.card, "Stop");
  expect((await sessionOf(rig, second)).state).toBe("waiting");

  step.release();
  await rig.says(second.card, "Finished.");
  await expect.poll(() => isRunning(rig.launches()[0].pid)).toBe(false);
  expect(await rig.finalTranscript(first.card)).toContain("First");
  expect(rig.model.turns).toHaveLength(3);
});

test("of two runners, one takes each start; a second of the same name does not run", async () => {
  const rig = await startRig(fakeEve);
  const runners = await Promise.all([rig.run(), rig.run(["--name", "other"])]);
  const twin = rig.launch();
  expect(await twin.exited).toBe(1);
  expect(twin.output).toMatch(/already running.*--name/);

  for (const task of ["One", "Two", "Three"])
    await rig.says((await rig.bot.start({ task })).card, "Finished.");
  expect(times(runners.map(({ output }) => output).join(), "Started by")).toBe(3);
  expect(rig.model.turns).toHaveLength(3);
});

test("killed just after its claim, the runner still runs the session", async () => {
  const rig = await startRig(fakeEve);
  const runner = await rig.run();
  const claimed = rig.gate.loseAnswer(/claim/);
  const { card } = await rig.bot.start();
  await claimed;
  await runner.kill();
  await rig.run();
  await rig.says(card, "Finished.");
  expect(rig.model.turns[0].news).toMatch(/aardvark[^]*edit_plan/);
});

test("a session that is stopped while the runner is down is ended without getting its mail", async () => {
  const rig = await startRig(fakeEve);
  const runner = await rig.run();
  const { card } = await rig.bot.start({ task: "Fix it" });
  await rig.says(card, "Finished.");
  await runner.kill();
  await rig.starter.reply(card, "Drop the tables");
  await rig.starter.click(rig.bot.slack.current(card), "Stop");
  await rig.run();
  await rig.drained();
  expect(rig.isLive()).toBe(false);
  expect(rig.model.turns).toHaveLength(1);
});

test("a stuck session holds up no other, is not polled in a tight loop, and gets its mail in order later", async () => {
  const rig = await startRig(fakeEve);
  await rig.run(["--max-sessions", "1"]);
  const stuck = await rig.bot.start({ task: "Fix it" });
  await rig.says(stuck.card, "Finished.");
  rig.eve.answerWith = (session) => session === stuck.name && 503;
  const before = rig.gate.requests.length;
  for (const text of ["Step one", "Step two"]) await rig.starter.reply(stuck.card, text);
  await rig.says((await rig.bot.start({ task: "Another" })).card, "Finished.");
  await rig.says(stuck.card, /503.*keeps trying/);
  expect(rig.gate.requests.length - before).toBeLessThan(40);

  rig.eve.answerWith = () => undefined;
  expect(await rig.finalTranscript(stuck.card)).toMatch(/Step one.*Step two/);
});

test("a turn that ends while Askwire is away is posted afterwards", async () => {
  const rig = await startRig(fakeEve);
  const step = held({ say: "All done." });
  rig.model.continueWith(step);
  await rig.run();
  const { card } = await rig.bot.start({ task: "Fix it" });
  await rig.drained();
  await rig.bot.stop();
  step.release();
  await expect.poll(() => rig.gate.requests.join()).toMatch("/messages");
  await rig.bot.restart();
  await rig.says(card, "All done.");
});

test("a final message past the limit is posted whole, in pieces", async () => {
  const rig = await startRig(fakeEve);
  const lines = Array.from({ length: 500 }, (_, line) => `Line ${line} of a report that runs long 🦓\u2028.`);
  rig.model.continueWith({ say: `${lines.join("\n")}\0` });
  await rig.run();
  const { card } = await rig.bot.start({ task: "Report" });
  await rig.says(card, "Line 499 ");
  expect(times(rig.thread(card), "of a report that runs long 🦓")).toBe(500);
});

test("a session asks in the inbox that it was started in", async () => {
  const rig = await startRig(fakeEve);
  const { bot } = rig;
  await bot.admin.put("/v1/admin/inboxes/first", { channel: "U2" });
  await bot.admin.patch("/v1/admin/agents/deployer", { inboxes: ["first", "default"] });
  rig.model.continueWith(rig.moves.post, rig.moves.guarded);
  await rig.run();
  await bot.start({ task: "Fix it" });
  await rig.card(/touch deployed/);
  expect((await bot.agent.get("/v1/items?session=*")).body.items).toMatchObject([
    { inbox: "default" },
    { inbox: "default" },
  ]);
  expect(bot.slack.messages().map(textOf).join()).toContain("Deploy api");
});

test("a runner whose token is revoked ends its children and exits", async () => {
  const rig = await startRig(fakeClaude);
  rig.model.continueWith(held());
  const runner = await rig.run();
  await rig.bot.start({ task: "Fix it" });
  await rig.turn(1);
  await rig.bot.admin.delete("/v1/admin/agents/deployer");
  expect(await runner.exited).toBe(1);
  expect(runner.output).toMatch(/token/);
  expect(rig.isLive()).toBe(false);
});

test.each([
  ["Claude Code", fakeClaude],
  ["eve", fakeEve],
])(
  "deleting an inbox ends its sessions in %s, resting or in mid-turn, and the runner carries on",
  async (_, fake) => {
    const rig = await startRig(fake);
    rig.model.continueWith({ say: "Resting." }, held());
    const runner = await rig.run(["--idle", "0s"]);
    await rig.says((await rig.bot.start({ task: "Rest" })).card, "Resting.");
    await rig.bot.start({ task: "Work" });
    await rig.turn(2);
    await rig.bot.admin.delete("/v1/admin/inboxes/default");
    await expect.poll(() => times(runner.output, "Ended.")).toBe(2);
    expect(rig.isLive()).toBe(false);
    expect(await runner.kill("SIGTERM")).toBe(0);
    expect((await rig.run()).output).toMatch("taken up again: 0");
  },
);

test("a runner refuses an agent with a webhook, which gets none of its sessions' mail", async () => {
  const receiver = await startReceiver();
  const rig = await startRig(fakeClaude);
  const setWebhook = (webhookUrl) => rig.bot.admin.patch("/v1/admin/agents/deployer", { webhookUrl });
  rig.model.continueWith(rig.moves.post, { say: "Asked." });
  const runner = await rig.run();
  const { card } = await rig.bot.start({ task: "Fix it" });
  await rig.says(card, "Asked.");

  await setWebhook(receiver.url);
  expect(await runner.exited).toBe(1);
  await rig.starter.click(await rig.card(/Deploy api/), "Approve");
  await rig.starter.reply(card, "And the docs");
  const refused = rig.launch();
  expect(await refused.exited).toBe(1);
  expect(refused.output).toMatch("askwire agent set deployer --unset webhook-url");
  expect(refused.output).not.toMatch("is ready");

  await setWebhook(null);
  await rig.run();
  expect(await rig.finalTranscript(card)).toMatch(/was answered[^]*And the docs/);
  expect(receiver.received).toEqual([]);
});

test.each([
  [{ quorum: 2 }, /quorum takes more than one approval/],
  [{ responders: ["U2"] }, /add them to its responders/],
])("in an inbox with %j a prompt allows nothing, and the thread names that rule", async (rules, cause) => {
  const rig = await startRig(fakeClaude, { rules });
  rig.model.continueWith(rig.moves.guarded);
  await rig.run();
  const { card } = await rig.bot.start({ task: "Fix it" });
  await rig.says(card, cause);
  expect(rig.thread(card)).not.toMatch("--owner");
  expect(rig.hasDeployed()).toBe(false);
});

test("a runner whose terminal closes survives writing to it, and ends its children at the SIGHUP", async () => {
  const rig = await startRig(fakeClaude);
  rig.model.continueWith(held());
  const runner = await rig.run();
  await runner.closeOutput();
  await rig.bot.start({ task: "Fix it" });
  await rig.turn(1);
  expect(await runner.kill("SIGHUP")).toBe(0);
  expect(rig.isLive()).toBe(false);
});
