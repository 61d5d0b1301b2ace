import { expect, test } from "vitest";
import { labelsOf, pingsOf, textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { allSaid, choice, eventsOf, NOTICE, statusOf, threadShows } from "./support.ts";

const DAY = 86_400;
const NUDGES = { remindAfterSeconds: 600, escalate: { afterSeconds: 1200, to: ["U3"] } };

test("a default applies at expiry, and is never shown or delivered as a person's answer", async () => {
  const bot = await startBot();
  const fallback = { reply: "chose", choices: ["Blue"] };
  const { item, card } = await bot.ask({
    ...choice(["Blue", "Green"]),
    expiresInSeconds: 600,
    default: fallback,
  });
  await bot.advance(600);

  const expired = await bot.shows(card, /Expired[^]*Nobody chose this[^]*Blue/);
  expect(labelsOf(expired)).toEqual([]);
  const answer = { ...fallback, by: [] };
  expect(await bot.mail()).toMatchObject([{ type: "item.expired", data: { answer } }]);
  expect(await bot.read(item)).toMatchObject({ status: "expired", answer });
  expect(await eventsOf(bot, item, "item.answered")).toEqual([]);

  const yes = { ...APPROVAL, expiresInSeconds: 60, default: { reply: "approved" } };
  expect((await bot.agent.post("/v1/items", yes)).status).toBe(400);
});

test("a click a second after the deadline is too late, before any sweep", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask({ expiresInSeconds: 600 });
  // The sweep finds items by this column alone.
  await bot.sql`update items set due_at = null`;
  await bot.advance(601);
  await bot.slack.as("U1").click(card, "Approve");
  await bot.tells("U1", /has expired/);
  expect((await bot.mail()).map(({ type }) => type)).toEqual(["item.expired"]);
  expect((await bot.read(item)).answer).toBeUndefined();
});

test("a timely answer wins though its hold ends later, and an undo then expires the item without its default", async () => {
  const bot = await startBot({ rules: { undoSeconds: 300 } });
  const fields = { expiresInSeconds: 100, default: { reply: "declined" } };
  const [kept, undone] = [await bot.ask(fields), await bot.ask({ ...fields, key: "undone" })];
  for (const { card } of [kept, undone]) await bot.slack.as("U1").click(card, "Approve");
  await bot.advance(200);
  await bot.slack.as("U1").click(await bot.cardOf(undone.item), "Undo");
  await bot.advance(100);
  expect((await bot.read(kept.item)).answer.reply).toBe("approved");
  const expired = await bot.read(undone.item);
  expect([expired.status, expired.answer]).toEqual(["expired", undefined]);
});

test("an ask is still answerable after 40 days, when a notice has long expired", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  const notice = await bot.ask(NOTICE);
  await bot.advance(40 * DAY);
  await bot.restart();
  await bot.slack.as("U1").click(card, "Approve");
  await bot.shows(card, /Approved/);
  expect([await statusOf(bot, item), await statusOf(bot, notice.item)]).toEqual(["answered", "expired"]);
});

test("an undo a day later says in the channel that the item is open again", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  await bot.slack.as("U1").click(card, "Approve");
  await bot.advance(DAY);
  await bot.slack.as("U1").click(await bot.cardOf(item), "Undo");
  expect(await bot.slack.messageWith("open again")).toMatchObject({ thread_ts: card.ts });
});

test("a reminder, an escalation and an expiry each fire once, across restarts and two replicas", async () => {
  const bot = await startBot({ rules: { ...NUDGES, quorum: 2 } });
  const { item, card } = await bot.ask({ responders: ["U1", "U2"], expiresInSeconds: 1800 });
  await bot.slack.as("U1").click(card, "Approve");
  let replica;
  // Two servers that start together both find the item due.
  async function restartBothAfter(seconds) {
    await Promise.all([bot.stop(), replica?.stop()]);
    await bot.advance(seconds);
    [, replica] = await Promise.all([bot.restart(), bot.replica()]);
  }

  await restartBothAfter(600);
  expect(pingsOf(await threadShows(bot, card, /Reminder/))).toEqual(["U2"]);
  await restartBothAfter(600);
  expect(pingsOf(await threadShows(bot, card, /Escalated/))).toEqual(["U3"]);
  await bot.slack.as("U3").click(card, "Approve");
  await bot.tells("U3", /may answer/);
  await restartBothAfter(600);
  await bot.shows(card, /Expired/);
  await restartBothAfter(600);

  await allSaid(bot);
  expect(bot.slack.thread(card)).toHaveLength(2);
  expect(await bot.mail()).toHaveLength(1);
  expect((await bot.audit(item)).map(({ type }) => type).filter((type) => type.startsWith("item."))).toEqual([
    "item.posted",
    "item.voted",
    "item.reminded",
    "item.escalated",
    "item.expired",
  ]);
});

test("times belong to the revision that set them, and an answer ends them", async () => {
  const bot = await startBot({ rules: NUDGES });
  const { item, card } = await bot.ask({ expiresInSeconds: 900 });
  await bot.advance(500);
  await bot.ask({ title: "Deploy api 4.3?" });
  const remindersAfter = async (seconds) => {
    await bot.advance(seconds);
    await bot.read(item);
    return (await eventsOf(bot, item, "item.reminded")).map(({ revision }) => revision);
  };
  expect(await remindersAfter(500)).toEqual([]);
  expect(await remindersAfter(100)).toEqual([2]);

  await bot.slack.as("U1").click(bot.slack.current(card), "Approve");
  await bot.advance(DAY);
  expect(await statusOf(bot, item)).toBe("answered");
  expect(await eventsOf(bot, item, "item.escalated")).toEqual([]);
});

test("a reminder pings no group that the agent could not ping itself", async () => {
  const bot = await startBot({ rules: NUDGES });
  const { item, card } = await bot.ask({ responders: ["S1", "U3"] });
  await bot.advance(600);
  await bot.read(item);
  expect(pingsOf(await threadShows(bot, card, /Reminder/))).toEqual(["U3"]);
});

test("an escalation from a DM reaches the other person in a DM of their own", async () => {
  const bot = await startBot({ rules: { ...NUDGES, channel: "U1" } });
  const { item } = await bot.ask({ title: "Deploy <!channel>?" });
  await bot.advance(1200);
  await bot.read(item);
  const message = await bot.slack.messageWith("Escalated", "U3");
  expect(textOf(message)).toContain("Deploy <!channel>?");
  expect(pingsOf(message)).toEqual([]);
});
