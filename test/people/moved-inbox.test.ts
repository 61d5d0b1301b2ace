import { expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { startBot } from "../support/bot.ts";
import { listOf, LONG, modalShows } from "./support.ts";

const moveTo = (bot, channel) => bot.admin.patch("/v1/admin/inboxes/default", { channel });
const SECRET = { title: "Rotate the root key?" };

test("View all in an old list does not show a question that has since been asked in someone's DM", async () => {
  const bot = await startBot();
  await bot.ask(LONG);
  const lists = { U1: await listOf(bot, "U1"), U2: await listOf(bot, "U2") };
  await moveTo(bot, "U1");
  await bot.ask({ ...LONG, ...SECRET });

  await bot.slack.as("U2").click(lists.U2, "View all");
  await bot.tells("U2", /no such item/i);
  expect(bot.slack.as("U2").modal()).toBeUndefined();
  await bot.slack.as("U1").click(lists.U1, "View all");
  await modalShows(bot, "U1", SECRET.title);
});

test("nor does a modal that was left open", async () => {
  const bot = await startBot();
  const person = bot.slack.as("U2");
  await person.open((await bot.ask()).card, "Add a note");
  await moveTo(bot, "U1");
  await bot.ask(SECRET);

  await person.submit({ "Your decision": ["Approve"], Note: "My words" });
  expect(textOf(person.modal())).toMatch(/card changed[^]*My words/);
  expect(textOf(person.modal())).not.toContain(SECRET.title);
});

test("what was said in a DM does not follow the item into a channel", async () => {
  const bot = await startBot({ rules: { channel: "U1" } });
  const { item, card } = await bot.ask();
  await bot.slack.as("U1").reply(card, "Between us");
  expect((await bot.ask({ title: "Again?" })).item.comments).toHaveLength(1);
  await moveTo(bot, "C1");
  await bot.ask({ title: "And again?" });

  const { body } = await (await bot.tokenOf("U2")).get(`/v1/items/${item.id}/view`);
  expect(body).toMatchObject({ title: "And again?" });
  expect(body.comments).toBeUndefined();
});
