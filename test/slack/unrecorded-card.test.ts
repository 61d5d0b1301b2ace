import { expect, test } from "vitest";
import { APPROVAL, startBot } from "../support/bot.ts";

/** A card that is in Slack while the server still waits to hear where. */
async function unrecordedCard(bot, fields = {}) {
  const gate = bot.slack.faults.gate("chat.postMessage", { stored: true, times: 1 });
  const { body: item } = await bot.agent.post("/v1/items", { ...APPROVAL, ...fields });
  await gate.reached;
  return { item, card: await bot.slack.messageWith(APPROVAL.title) };
}

test("a reply to a card whose place is not on record yet still answers it", async () => {
  const bot = await startBot();
  const { item, card } = await unrecordedCard(bot);
  await bot.slack.as("U1").reply(card, "approve");
  expect((await bot.read(item)).answer.reply).toBe("approved");
});

test("such a reply cannot approve what the card leaves out", async () => {
  const bot = await startBot();
  const { item, card } = await unrecordedCard(bot, {
    blocks: [{ type: "markdown", text: "word ".repeat(1600) }],
  });
  await bot.slack.as("U1").reply(card, "approve");
  await bot.tells("U1", /View all/);
  expect((await bot.read(item)).status).toBe("open");
});

test("such a reply cannot approve a revision that the card may not show", async () => {
  const bot = await startBot();
  const { item, card } = await unrecordedCard(bot);
  await bot.agent.post("/v1/items", { ...APPROVAL, title: "Drop the database?" });
  await bot.slack.as("U1").reply(card, "approve");
  expect(await bot.read(item)).toMatchObject({ status: "open", comments: [{ text: "approve" }] });
});

test("a reply under a card that has since moved answers nothing, and the person is told", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  bot.slack.directory.addChannel({ id: "C2" });
  await bot.admin.patch("/v1/admin/inboxes/default", { channel: "C2" });
  await bot.ask({ title: "Drop the database?" });
  await bot.shows(card, /asked again/);
  await bot.slack.as("U1").reply(card, "approve");
  await bot.tells("U1", /old copy/);
  expect((await bot.read(item)).status).toBe("open");
});
