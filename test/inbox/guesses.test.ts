import { expect, onTestFinished, test, vi } from "vitest";
import { APPROVAL, startBot } from "../support/bot.ts";
import { startReceiver } from "../support/receiver.ts";

const postUnder = (bot, key, fields = {}) => bot.agent.post("/v1/items", { ...APPROVAL, key, ...fields });

/** Through another server, so that the one under test hears nothing of it. */
async function changeElsewhere(bot, path, fields) {
  const { url } = bot;
  const replica = await bot.replica();
  bot.url = replica.url;
  expect((await bot.admin.patch(path, fields)).status).toBe(200);
  bot.url = url;
  await replica.stop();
}

test("a session's next new item, and its first click, each take a write and no read", async () => {
  const bot = await startBot();
  await bot.ask({ key: "first" });
  const spies = [...new Set([bot.sql, bot.database.byKeys])].map((sql) => vi.spyOn(sql, "unsafe"));
  onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
  const { card } = await bot.ask({ key: "second" });
  await bot.slack.as("U1").click(card, "Approve");
  await bot.shows(card, /Approved/);

  const counted = (words) =>
    spies.flatMap((spy) => spy.mock.calls).filter(([text]) => text.includes(words)).length;
  expect([counted("commit_changes"), counted("as situation")]).toEqual([2, 0]);
});

test("a click is judged by the inbox's rules as they are now, groups included", async () => {
  const bot = await startBot();
  bot.slack.directory.groups.get("S1").members = ["U2"];
  const [first, second] = [await bot.ask({ key: "first" }), await bot.ask({ key: "second" })];
  await changeElsewhere(bot, "/v1/admin/inboxes/default", { responders: ["S1"] });

  await bot.slack.as("U1").click(first.card, "Approve");
  await bot.slack.as("U2").click(second.card, "Approve");
  expect((await bot.read(first.item)).status).toBe("open");
  expect((await bot.read(second.item)).status).toBe("answered");
  await bot.tells("U1", /may answer/);
});

test("an answer goes to the webhook that the agent has now", async () => {
  const [before, after] = [await startReceiver(), await startReceiver()];
  const bot = await startBot({ agent: { webhookUrl: before.url } });
  const { card } = await bot.ask();
  await changeElsewhere(bot, "/v1/admin/agents/deployer", { webhookUrl: after.url });
  await bot.slack.as("U1").click(card, "Approve");

  await after.request();
  expect(before.received).toEqual([]);
});

test("a post is dated by the database's clock, even after that has jumped", async () => {
  const bot = await startBot();
  const first = await postUnder(bot, "first");
  await bot.advance(3600);
  const second = await postUnder(bot, "second");
  expect(Date.parse(second.body.postedAt) - Date.parse(first.body.postedAt)).toBeGreaterThan(3_599_000);
});

test("a post is not refused by a limit that has been raised since the one before", async () => {
  const bot = await startBot({ rules: { maxOpen: 1 } });
  await postUnder(bot, "first");
  await postUnder(bot, "notice", { response: { type: "none" } });
  await changeElsewhere(bot, "/v1/admin/inboxes/default", { maxOpen: 2 });
  expect((await postUnder(bot, "second")).status).toBe(201);
  expect((await postUnder(bot, "third")).body.code).toBe("too_many_open");
});

test("a revision that was first taken for a new item is one revision, and counts once against the rate", async () => {
  const bot = await startBot({ rules: { postsPerMinute: 3 } });
  const first = await postUnder(bot, "deploy");
  const revised = await postUnder(bot, "deploy", { title: "Deploy api 4.3?" });
  expect(revised.body).toMatchObject({ id: first.body.id, revision: 2 });
  expect((await postUnder(bot, "other")).status).toBe(201);
  expect((await postUnder(bot, "one-more")).status).toBe(429);
});

test("a revision may be posted with ifRevision straight after the item was made", async () => {
  const bot = await startBot();
  await postUnder(bot, "deploy");
  const revised = await postUnder(bot, "deploy", { title: "Deploy api 4.3?", ifRevision: 1 });
  expect(revised.body.revision).toBe(2);
});

test("losing a race for a key to a post in another inbox does not send the session's later asks there", async () => {
  const bot = await startBot();
  await bot.admin.put("/v1/admin/inboxes/staging", { channel: "C1" });
  await bot.admin.patch("/v1/admin/agents/deployer", { inboxes: ["default", "staging"] });
  bot.slack.faults.httpError("chat.postMessage");
  // This one has read that the key is free, and waits for Slack to say who is in the group.
  const lookUp = bot.slack.faults.gate("usergroups.users.list");
  const loser = postUnder(bot, "deploy", { responders: ["S1"], ifRevision: 0 });
  await lookUp.reached;
  await postUnder(bot, "deploy", { inbox: "staging" });
  lookUp.release();

  expect((await loser).body.code).toBe("revision_conflict");
  expect((await postUnder(bot, "next")).body.inbox).toBe("default");
});
