import { expect, test } from "vitest";
import { pingsOf } from "../../src/sandbox/slack.ts";
import { startBot } from "../support/bot.ts";
import { eventsOf, idsOf, statusOf, TEXT, threadShows } from "./support.ts";

/** U1 and U2 have approved, and U3 has declined during the hold. */
async function overruled(fields = {}) {
  const bot = await startBot({ rules: { quorum: 2, undoSeconds: 60 } });
  const { item, card } = await bot.ask(fields);
  for (const id of ["U1", "U2"]) await bot.slack.as(id).click(card, "Approve");
  await bot.slack.as("U3").click(card, "Decline");
  const undoDecline = async () => bot.slack.as("U3").click(await bot.shows(card, /Declined/), "Undo");
  return { bot, item, card, undoDecline };
}

test("undoing a decline does not release the approval that it overruled", async () => {
  const { bot, item, card, undoDecline } = await overruled();
  await undoDecline();
  expect(pingsOf(await threadShows(bot, card, /approve this again/))).toEqual(["U2"]);
  await bot.advance(60);
  expect(await statusOf(bot, item)).toBe("open");

  await bot.slack.as("U2").click(await bot.shows(card, /1 of 2\*? approved: @U1/), "Approve");
  await bot.advance(120);
  expect(idsOf((await bot.read(item)).answer.by)).toEqual(["U1", "U2"]);
});

test("undoing it after the deadline expires the item", async () => {
  const { bot, item, undoDecline } = await overruled({ expiresInSeconds: 600 });
  await bot.advance(3 * 86_400);
  await undoDecline();
  expect(await bot.read(item)).toMatchObject({ status: "expired" });
});

test("an approver's decline that came second stands when the first is undone", async () => {
  const { bot, item, card, undoDecline } = await overruled();
  await bot.slack.as("U1").click(card, "Decline");
  expect(await eventsOf(bot, item, "item.answered")).toMatchObject([
    { by: { id: "U2" } },
    { by: { id: "U3" } },
  ]);
  await undoDecline();
  await bot.advance(60);
  expect((await bot.read(item)).answer).toMatchObject({ reply: "declined", by: [{ id: "U1" }] });
});

test.for([60, 0])(
  "with a hold of %i s, a decline replaces one's own unseen approval",
  async (undoSeconds) => {
    const bot = await startBot({ rules: { undoSeconds } });
    const { card } = await bot.ask();
    await bot.slack.as("U1").reply(card, "approve");
    await bot.slack.as("U2").reply(card, "decline");
    await bot.tells("U2", /settled/);
    await bot.slack.as("U1").reply(card, "decline: wrong build");
    await bot.advance(60);
    await expect
      .poll(async () => (await bot.mail()).map(({ data }) => data.answer))
      .toMatchObject([{ reply: "declined", note: "wrong build" }]);
  },
);

test("the requester, who was told of that approval, is told that it is gone", async () => {
  const bot = await startBot();
  const { card } = await bot.ask({ requester: "U2" });
  for (const word of ["approve", "decline"]) await bot.slack.as("U1").reply(card, word);
  expect(pingsOf(await threadShows(bot, card, /approval was taken back/))).toEqual(["U2"]);
});

test("a decline does not replace an approval that the agent has seen", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  await bot.slack.as("U1").reply(card, "approve");
  await bot.read(item);
  await bot.slack.as("U1").reply(card, "decline");
  await bot.tells("U1", /settled/);
  expect((await bot.read(item)).answer.reply).toBe("approved");
});

test("a voter's Undo outlives another's, and a late copy of it does not undo their next vote", async () => {
  const bot = await startBot({ rules: { quorum: 3 } });
  const { item, card } = await bot.ask();
  const counted = {};
  for (const id of ["U1", "U2"]) {
    await bot.slack.as(id).click(card, "Approve");
    counted[id] = await bot.tells(id, /You are counted/);
  }
  for (const id of ["U2", "U1"]) await bot.slack.as(id).click(counted[id], "Undo");
  await bot.slack.as("U1").click(await bot.shows(await bot.cardOf(item), /0 of 3/), "Approve");
  await bot.slack.as("U1").click(counted.U1, "Undo");
  await bot.tells("U1", /has changed since/);
  await bot.shows(await bot.cardOf(item), /1 of 3/);
});

test("a raised quorum shows on the card, and stays for an item that has a vote, though the inbox lowers it again", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  await bot.admin.patch("/v1/admin/inboxes/default", { quorum: 2 });
  await bot.slack.as("U1").click(await bot.shows(card, /0 of 2/), "Approve");
  await bot.admin.patch("/v1/admin/inboxes/default", { quorum: 1 });
  await bot.slack.as("U2").click(card, "Approve");
  expect(idsOf((await bot.read(item)).answer.by)).toEqual(["U1", "U2"]);
});

test("whoever corrects their text in a second reply is told that the first is the answer", async () => {
  const bot = await startBot({ rules: { undoSeconds: 60 } });
  const { card } = await bot.ask(TEXT);
  for (const text of ["production", "Sorry, I meant staging"]) await bot.slack.as("U1").reply(card, text);
  expect(await bot.tells("U1", /earlier reply is still the answer/)).toBeDefined();
});

test("a client key that is used again for another answer is refused", async () => {
  const bot = await startBot({ rules: { undoSeconds: 60 } });
  const { item } = await bot.ask();
  const client = await bot.tokenOf("U1");
  const send = (reply) =>
    client.post(`/v1/items/${item.id}/answer`, { revision: 1, clientKey: "first", reply });
  await send("approved");
  expect(await send("declined")).toMatchObject({ status: 409, body: { code: "idempotency_conflict" } });
  expect((await send("approved")).body.taken).toBe(true);
});
