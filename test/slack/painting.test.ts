import { expect, test } from "vitest";
import { labelsOf, textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { approved, later } from "../support/moves.ts";

const post = async (bot, fields = {}) => (await bot.agent.post("/v1/items", { ...APPROVAL, ...fields })).body;

/** Waits until a painter has failed and let go, then makes its next try due. */
async function skipBackOff(bot) {
  await expect.poll(() => bot.sql`select from cards where failures > 0 and lease is null`).toHaveLength(1);
  await later(bot, 15);
}

test("changes made during a slow edit are drawn in one more edit, and the last one shows", async () => {
  const bot = await startBot();
  const { item } = await bot.ask();
  const gate = bot.slack.faults.gate("chat.update");
  await post(bot, { title: "Take 2" });
  await gate.reached;
  for (const take of [3, 4, 5]) await post(bot, { title: `Take ${take}` });
  gate.release();
  expect(textOf(await bot.cardOf(item))).toContain("Take 5");
  expect(bot.slack.calls("chat.update")).toHaveLength(2);
});

test("a post whose reply was lost is found in history, not posted again", async () => {
  const bot = await startBot();
  bot.slack.faults.storeThenReset("chat.postMessage", { times: 1 });
  const item = await post(bot);
  await skipBackOff(bot);
  const card = await bot.cardOf(item);
  expect(bot.slack.messages()).toEqual([card]);
  expect(bot.slack.calls("chat.postMessage")).toHaveLength(1);
});

test("a comment whose reply was lost is not said twice", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  bot.slack.faults.storeThenReset("chat.postMessage", { times: 1 });
  for (const text of ["first", "second"]) await bot.agent.post(`/v1/items/${item.id}/comments`, { text });
  await skipBackOff(bot);
  await expect
    .poll(() => bot.slack.thread(card).map(textOf))
    .toEqual([expect.stringContaining("first"), expect.stringContaining("second")]);
});

test("a stray copy of a card still works, and is retired on its first click", async () => {
  const bot = await startBot();
  const stalled = bot.slack.faults.gate("chat.postMessage", { times: 1 });
  const item = await post(bot);
  await stalled.reached;
  await later(bot, 30);
  const card = await bot.cardOf(item);
  stalled.release();
  const stray = await bot.slack.until(() => bot.slack.messages().find(({ ts }) => ts !== card.ts));

  await bot.slack.as("U1").click(stray, "Approve");
  expect((await bot.read(item)).status).toBe("answered");
  await bot.shows(card, /Approved/);
  await expect.poll(() => bot.slack.messages().map(({ ts }) => ts)).toEqual([card.ts]);
});

test("a deleted card is posted again while its item is open, and not once it is settled", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  await bot.slack.as("U2").delete(card);
  const again = await bot.cardOf(item);
  expect(again.ts).not.toBe(card.ts);

  await bot.slack.as("U1").click(again, "Approve");
  await bot.read(item);
  await bot.slack.as("U2").delete(await bot.shows(again, /has it/));
  await expect.poll(() => bot.sql`select from cards where drawn = wanted and ts is null`).toHaveLength(1);
  expect(bot.slack.messages()).toEqual([]);
});

test("a channel that refuses the bot fails the card and tells the agent once; an invitation mends it", async () => {
  const bot = await startBot();
  bot.slack.directory.conversation("C1").members.delete("UBOT");
  const item = await post(bot);
  const failed = [{ type: "item.failed", data: { error: expect.stringMatching(/not_in_channel.*invite/) } }];
  expect(await bot.mail("?wait=30")).toMatchObject(failed);
  expect(await bot.read(item)).toMatchObject({ status: "open", card: { state: "failed" } });

  await expect.poll(() => bot.sql`select from cards where lease is null`).toHaveLength(1);
  await bot.slack.as("U1").inviteBot("C1");
  await bot.cardOf(item);
  expect((await bot.read(item)).card).toEqual({ state: "posted" });
  expect(await bot.mail()).toMatchObject(failed);
});

test("an invitation that comes while the failure is being recorded is not missed", async () => {
  const bot = await startBot();
  bot.slack.directory.conversation("C1").members.delete("UBOT");
  const refusal = bot.slack.faults.gate("chat.postMessage", { stored: true, times: 1 });
  const item = await post(bot);
  await refusal.reached;
  await bot.slack.as("U1").inviteBot("C1");
  refusal.release();
  expect(labelsOf(await bot.cardOf(item))).toContain("Approve");
});

test("posting a settled item again adds one thread reply, since an edit notifies nobody", async () => {
  const bot = await startBot();
  const { card } = await approved(bot);
  await bot.ask();
  await bot.ask({ title: "Deploy api 4.3?" });
  await expect.poll(() => bot.sql`select from notes`).toHaveLength(0);
  expect(bot.slack.thread(card).map(textOf)).toEqual([expect.stringMatching(/posted this again/)]);
});

test("when the held card cannot be drawn within a second, Undo is offered privately", async () => {
  const bot = await startBot({ rules: { undoSeconds: 60 } });
  const { item, card } = await bot.ask();
  bot.slack.faults.gate("chat.update");
  await bot.slack.as("U1").click(card, "Approve");
  const offer = await bot.tells("U1", /held/);
  expect(labelsOf(offer)).toEqual(["Undo", "Send now"]);

  await bot.slack.as("U1").click(offer, "Undo");
  await bot.advance(60);
  expect((await bot.read(item)).status).toBe("open");
});

test("an image that Slack cannot fetch becomes a link, and the card can still be answered", async () => {
  const bot = await startBot();
  bot.expectsTrouble = true;
  bot.slack.faults.imagesFail = true;
  const { card } = await bot.ask({
    blocks: [{ type: "image", alt: "Error rate", url: "https://example.com/a.png" }],
  });
  expect(card.blocks.map(({ type }) => type)).not.toContain("image");
  expect(JSON.stringify(card.blocks)).toContain("https://example.com/a.png");
  expect(labelsOf(card)).toContain("Approve");
});

test("content that Slack refuses in every form fails the card, and a revision is tried at once", async () => {
  const bot = await startBot();
  const fault = bot.slack.faults.slackError("chat.postMessage", "invalid_blocks");
  await post(bot, { blocks: [{ type: "markdown", text: "**bold**" }] });
  expect(await bot.mail("?wait=30")).toMatchObject([
    { type: "item.failed", data: { error: "invalid_blocks" } },
  ]);
  await expect.poll(() => bot.sql`select from cards where lease is null`).toHaveLength(1);
  fault.clear();
  expect(textOf((await bot.ask({ title: "Simpler" })).card)).toContain("Simpler");
});

test("a revision that comes while Slack is refusing the one before is tried at once", async () => {
  const bot = await startBot();
  const isFirst = (args) => JSON.stringify(args).includes(APPROVAL.title);
  const gate = bot.slack.faults.gate("conversations.open", { times: 1 });
  bot.slack.faults.slackError("chat.postMessage", "invalid_blocks", { matching: isFirst });
  await bot.admin.patch("/v1/admin/inboxes/default", { channel: "U1" });
  await post(bot);
  await gate.reached;
  const item = await post(bot, { title: "Simpler" });
  gate.release();
  expect(textOf(await bot.cardOf(item))).toContain("Simpler");
});

test("while Slack is down posts are taken, also across a restart, and their cards appear afterwards", async () => {
  const bot = await startBot({ mode: "http" });
  const outage = bot.slack.faults.outage();
  const first = await post(bot, { key: "first" });
  await bot.restart();
  const second = await post(bot, { key: "second" });
  expect([first.card, second.card]).toEqual([{ state: "pending" }, { state: "pending" }]);
  expect((await bot.as().get("/healthz")).status).toBe(200);
  expect(await bot.as().get("/readyz")).toMatchObject({ status: 503, body: { detail: /Slack/ } });

  await expect.poll(() => bot.sql`select from cards where lease is null`).toHaveLength(2);
  outage.clear();
  await later(bot, 15);
  await bot.cardOf(first);
  await bot.slack.as("U1").click(await bot.cardOf(second), "Approve");
  expect((await bot.read(second)).status).toBe("answered");
  expect(bot.slack.messages()).toHaveLength(2);
});

test("a server that starts in Socket Mode while Slack is down connects when it is back", async () => {
  const bot = await startBot();
  bot.expectsTrouble = true;
  const { item, card } = await bot.ask();
  await bot.stop();
  const outage = bot.slack.faults.outage();
  await bot.restart();
  outage.clear();
  await bot.slack.until(() => bot.slack.openSockets, 15_000);
  await bot.slack.as("U1").click(card, "Approve");
  expect((await bot.read(item)).status).toBe("answered");
});

test("an upload that Slack takes some seconds to get ready is still shown", async () => {
  const bot = await startBot();
  const { fileId } = (await bot.agent.post("/v1/files", Buffer.from("GIF89a"))).body;
  const notReady = bot.slack.faults.slackError("chat.postMessage", "invalid_blocks", { times: 4 });
  const item = await post(bot, { blocks: [{ type: "image", alt: "Error rate", fileId }] });
  await expect.poll(() => later(bot, 1).then(() => notReady.hits)).toBe(4);
  await later(bot, 15);
  expect((await bot.cardOf(item)).blocks).toContainEqual(expect.objectContaining({ type: "image" }));
});
