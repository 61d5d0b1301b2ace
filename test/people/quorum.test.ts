import { describe, expect, test } from "vitest";
import { labelsOf, pingsOf, textOf } from "../../src/sandbox/slack.ts";
import { startBot } from "../support/bot.ts";
import { httpClient } from "../support/http.ts";
import { eventsOf, idsOf, NOTICE, statusOf, threadShows } from "./support.ts";

test("of an approver and a decliner in the same instant, one decides and the other is told", async () => {
  const bot = await startBot();
  const replica = await bot.replica();
  const { item, card } = await bot.ask();
  const clients = { U1: await bot.tokenOf("U1"), U2: await bot.tokenOf("U2") };

  // Both clicks have read the open item before either may commit.
  const gate = bot.slack.faults.gate("users.info");
  const clicks = [bot.slack.as("U1").click(card, "Approve"), bot.slack.as("U2").click(card, "Decline")];
  await expect.poll(() => gate.hits).toBe(2);
  gate.release();
  await Promise.all(clicks);

  const { answer } = await bot.read(item);
  const [winner, loser] = answer.reply === "approved" ? ["U1", "U2"] : ["U2", "U1"];
  expect(idsOf(answer.by)).toEqual([winner]);
  await bot.tells(loser, `@${winner} ${answer.reply}`);
  expect(await eventsOf(bot, item, "item.answered")).toHaveLength(1);

  const second = await bot.ask({ key: "on-two-servers" });
  const send = (url, id, reply) =>
    httpClient(() => url, clients[id].token).post(`/v1/items/${second.item.id}/answer`, {
      revision: 1,
      clientKey: id,
      reply,
    });
  const results = await Promise.all([send(bot.url, "U1", "approved"), send(replica.url, "U2", "declined")]);
  expect(results.filter(({ body }) => body.taken)).toHaveLength(1);
  expect(await bot.mail()).toHaveLength(1);
});

test("one person voting twice, by any route, is one vote, which the agent does not see", async () => {
  const bot = await startBot({ rules: { quorum: 2 } });
  const { item, card } = await bot.ask({ quorum: 1 });
  const person = bot.slack.as("U1");
  await Promise.all([person.click(card, "Approve"), person.click(card, "Approve")]);
  await person.reply(card, "approve");
  const client = await bot.tokenOf("U1");
  await client.post(`/v1/items/${item.id}/answer`, { revision: 1, clientKey: "a", reply: "approved" });

  await bot.shows(card, /1 of 2\*? approved: @U1/);
  expect(await bot.read(item)).toMatchObject({ status: "open", updatedAt: item.updatedAt });
  await bot.slack.as("U2").click(card, "Approve");
  expect(idsOf((await bot.read(item)).answer.by)).toEqual(["U1", "U2"]);
});

test("a note that a voter adds afterwards reaches the agent", async () => {
  const bot = await startBot({ rules: { quorum: 2 } });
  const { item, card } = await bot.ask();
  const person = bot.slack.as("U1");
  await person.click(card, "Approve");
  await person.open(card, "Add a note");
  await person.submit({ "Your decision": ["Approve"], Note: "Canary first" });
  await person.click(card, "Approve");
  expect(await statusOf(bot, item)).toBe("open");

  await bot.slack.as("U2").click(card, "Approve");
  expect((await bot.read(item)).answer.note).toBe("Developer: Canary first");
});

test.each([
  ["before the quorum is met", ["U1"], "U2"],
  ["from someone who had approved", ["U1"], "U1"],
  ["while the deciding approval is held", ["U1", "U2"], "U3"],
])("one decline settles it %s", async (_when, approvers, decliner) => {
  const bot = await startBot({ rules: { quorum: 2, undoSeconds: 60 } });
  const { item, card } = await bot.ask();
  for (const id of approvers) await bot.slack.as(id).click(card, "Approve");
  await bot.slack.as(decliner).click(await bot.cardOf(item), "Decline");
  await bot.advance(60);
  expect((await bot.read(item)).answer).toMatchObject({ reply: "declined", by: [{ id: decliner }] });
});

test("a revision resets the votes", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask({ quorum: 2 });
  await bot.slack.as("U1").click(card, "Approve");
  const revised = await bot.ask({ quorum: 2, title: "Deploy api 4.3?" });
  expect(textOf(revised.card)).toMatch(/0 of 2/);
  await bot.advance(2);
  await bot.slack.as("U2").click(revised.card, "Approve");
  await bot.shows(card, /1 of 2\*? approved: @U2/);
  expect(await statusOf(bot, item)).toBe("open");
});

test("an earlier voter who withdraws during the hold reopens the item, and the other vote stands", async () => {
  const bot = await startBot({ rules: { quorum: 2, undoSeconds: 60 } });
  const { item, card } = await bot.ask();
  for (const id of ["U1", "U2"]) await bot.slack.as(id).click(card, "Approve");
  const held = await bot.shows(card, /Held/);
  await bot.slack.as("U3").click(held, "Undo");
  await bot.tells("U3", /Only the person who answered/);
  await bot.slack.as("U1").click(held, "Send now");
  await bot.slack.as("U1").click(held, "Undo");
  await bot.shows(card, /1 of 2\*? approved: @U2/);
  await bot.advance(60);
  expect(await statusOf(bot, item)).toBe("open");
  expect((await eventsOf(bot, item, "answer.refused")).map(({ tried }) => tried)).toEqual([
    "undo",
    "send-now",
  ]);
});

test("the requester cannot approve, and is told when it settles and when that is undone", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask({ requester: "U1" });
  await bot.slack.as("U1").click(card, "Approve");
  await bot.tells("U1", /someone else must approve/);
  await bot.slack.as("U2").click(card, "Approve");
  expect(pingsOf(await threadShows(bot, card, /was approved/))).toEqual(["U1"]);

  await bot.slack.as("U2").click(await bot.cardOf(item), "Undo");
  expect(pingsOf(await threadShows(bot, card, /undone/))).toEqual(["U1"]);
  await bot.slack.as("U1").click(await bot.cardOf(item), "Decline");
  expect((await bot.read(item)).answer.reply).toBe("declined");
});

test('someone who joins a group after the post does not keep "all" of it from approving', async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask({ responders: ["S1"], quorum: "all" });
  bot.slack.directory.groups.get("S1").members.push("U3");
  await bot.restart();
  for (const id of ["U3", "U1", "U2"]) await bot.slack.as(id).click(card, "Approve");
  expect(idsOf((await bot.read(item)).answer.by)).toEqual(["U1", "U2"]);
});

describe("a notice", () => {
  test("takes each watcher once, whoever may answer the inbox's asks", async () => {
    const bot = await startBot({ rules: { responders: ["U1"] } });
    const { item, card } = await bot.ask(NOTICE);
    for (const id of ["U2", "U2", "U3"]) await bot.slack.as(id).click(card, "Acknowledge");
    await bot.slack.as("U2").reply(card, "ack");
    await bot.slack.as("U1").reply(card, "ack");
    expect(labelsOf(await bot.shows(card, /@U2, @U3 and @U1/))).toContain("Acknowledge");
    expect(idsOf((await bot.read(item)).acknowledgedBy)).toEqual(["U2", "U3", "U1"]);
    expect(await bot.mail()).toEqual([]);
  });

  test("for all of its responders shows who has not yet, and nobody stands in for them", async () => {
    const bot = await startBot();
    const { item, card } = await bot.ask({ ...NOTICE, responders: ["S1"], quorum: "all" });
    for (const id of ["U3", "U1"]) await bot.slack.as(id).click(card, "Acknowledge");
    await bot.shows(card, /1 of 2[^]*Not yet: @U2/);
    expect(await statusOf(bot, item)).toBe("open");
    await bot.slack.as("U2").click(card, "Acknowledge");
    expect(idsOf((await bot.read(item)).answer.by)).toEqual(["U1", "U2"]);
  });

  test("stays within Slack's limits at 500 watchers, and View all names them all", async () => {
    const bot = await startBot({ slack: { echoes: false } });
    const { item, card } = await bot.ask(NOTICE);
    const ids = Array.from({ length: 500 }, (_, at) => `UWATCH${String(at).padStart(5, "0")}`);
    for (const id of ids) bot.slack.directory.addUser({ id });
    for (const id of ids) await bot.slack.as(id).click(card, "Acknowledge");

    expect(idsOf((await bot.read(item)).acknowledgedBy)).toEqual(ids);
    const person = bot.slack.as("U1");
    let page = await person.open(await bot.shows(card, /480 more/), "View all");
    let text = textOf(page);
    while (labelsOf(page).includes("Next")) text += textOf((page = await person.open(page, "Next")));
    expect(new Set(text.match(/UWATCH\d+/g)).size).toBe(500);
  });
});
