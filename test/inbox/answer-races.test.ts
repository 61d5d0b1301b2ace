import { expect, test } from "vitest";
import { labelsOf, textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { approved, later, park, problem } from "../support/moves.ts";

const HOLD = { rules: { undoSeconds: 60 } };

test("of two people who click at once, on two replicas, one decides and the other is told who and what", async () => {
  const bot = await startBot();
  await bot.replica();
  const { item, card } = await bot.ask();
  await Promise.all([bot.slack.as("U1").click(card, "Approve"), bot.slack.as("U2").click(card, "Decline")]);

  const { answer } = await bot.read(item, "?revision=2");
  const [winner, loser] = answer.reply === "approved" ? ["U1", "U2"] : ["U2", "U1"];
  expect(answer.by).toMatchObject([{ id: winner }]);
  await bot.tells(loser, new RegExp(`${winner}.*${answer.reply}`));
  expect(await bot.mail()).toMatchObject([{ data: { answer } }]);
});

test("a click that arrives twice is one answer and a quiet success", async () => {
  const bot = await startBot();
  const { item, card } = await approved(bot);
  expect(await bot.slack.as("U1").click(card, "Approve")).toMatchObject({ acked: true });

  expect((await bot.audit(item)).map(({ type }) => type)).toEqual(["item.posted", "item.answered"]);
  expect(await bot.mail()).toHaveLength(1);
  await bot.shows(card, /Sent to/);
  expect(bot.slack.as("U1").notices()).toEqual([]);
});

test("a held answer shows by no route until the hold ends", async () => {
  const bot = await startBot(HOLD);
  const headers = { "idempotency-key": "once" };
  const { body: item } = await bot.agent.post("/v1/items", APPROVAL, { headers });
  const card = await bot.cardOf(item);
  const look = async () => [
    await bot.read(item),
    await bot.read(item, "?wait=0.02&revision=1"),
    (await bot.agent.get("/v1/items?session=*")).body,
    (await bot.agent.post("/v1/items", APPROVAL)).body,
    (await bot.agent.post("/v1/items", APPROVAL, { headers })).body,
    await bot.mail("?session=*"),
  ];
  const before = await look();

  await bot.slack.as("U1").click(card, "Approve");
  expect(labelsOf(await bot.shows(card, /Held until/))).toEqual(["Undo", "Send now"]);
  expect(await look()).toEqual(before);
  const commented = await bot.agent.post(`/v1/items/${item.id}/comments`, { text: "Any news?" });
  expect(JSON.stringify(commented.body)).not.toMatch(/approved|answer|U1/);

  await bot.advance(60);
  expect(await bot.read(item)).toMatchObject({ status: "answered", answer: { reply: "approved" } });
});

test("the end of a hold wakes a wait by itself", async () => {
  const bot = await startBot({ rules: { undoSeconds: 1 } });
  const { item } = await approved(bot);
  expect((await bot.read(item, "?wait=30")).status).toBe("answered");
});

test("Send now ends the hold, for the person who answered and nobody else", async () => {
  const bot = await startBot(HOLD);
  const { item, card } = await approved(bot);
  const held = await bot.shows(card, /Held until/);
  const wait = await park(bot.agent, `/v1/items/${item.id}?wait=30`);

  await bot.slack.as("U2").click(held, "Send now");
  await bot.tells("U2", /Only the person who answered/);
  expect(wait.done).toBe(false);
  await bot.slack.as("U1").click(held, "Send now");
  expect((await wait.answer).body.answer.reply).toBe("approved");
});

test("only the person who answered may undo", async () => {
  const bot = await startBot(HOLD);
  const { item, card } = await approved(bot);
  await bot.slack.as("U2").click(await bot.shows(card, /Held until/), "Undo");
  await bot.tells("U2", /Only the person who answered/);
  await bot.advance(60);
  expect((await bot.read(item)).status).toBe("answered");
});

test("a late copy of a click does not bring back an undone answer", async () => {
  const bot = await startBot(HOLD);
  const { item, card } = await approved(bot);
  await bot.slack.as("U1").click(await bot.shows(card, /Held until/), "Undo");
  await bot.slack.as("U1").click(card, "Approve");

  await bot.advance(60);
  expect((await bot.read(item)).status).toBe("open");
  expect(await bot.mail()).toEqual([]);
  await bot.tells("U1", /nothing was recorded/);
});

test("a click that an undo overtakes on its way to the commit does not bring the answer back", async () => {
  const bot = await startBot(HOLD);
  const { item, card } = await approved(bot);
  const held = await bot.shows(card, /Held until/);
  const lookUp = bot.slack.faults.gate("users.info");
  const slowClick = bot.slack.as("U2").click(card, "Approve");
  await lookUp.reached;
  await bot.slack.as("U1").click(held, "Undo");
  lookUp.release();
  await slowClick;

  await bot.advance(60);
  expect((await bot.read(item)).status).toBe("open");
});

test("a late copy of an Undo does not undo the answer that came after it", async () => {
  const bot = await startBot(HOLD);
  const person = bot.slack.as("U1");
  const { item, card } = await approved(bot);
  const held = await bot.shows(card, /Held until/);
  await person.click(held, "Undo");
  await person.click(await bot.shows(card, /Open again/), "Decline");
  await person.click(held, "Undo");

  await bot.advance(60);
  expect((await bot.read(item)).answer?.reply).toBe("declined");
  await bot.tells("U1", /nothing was done/);
});

test("a released answer can be undone until the agent looks, and then leaves no trace", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  const before = (await bot.agent.get("/v1/items")).body;
  await bot.slack.as("U1").click(card, "Approve");
  await bot.slack.as("U1").click(await bot.shows(card, /Ready for/), "Undo");

  expect((await bot.agent.get("/v1/items")).body).toEqual(before);
  expect(await bot.mail()).toEqual([]);
  expect((await bot.read(item)).status).toBe("open");
});

test.each([
  ["a read of the item", (bot, item) => bot.read(item)],
  ["a list", (bot) => bot.agent.get("/v1/items")],
  ["the mailbox", (bot) => bot.mail()],
  ["a comment", (bot, { id }) => bot.agent.post(`/v1/items/${id}/comments`, { text: "Thanks" })],
  ["a refused close", (bot, { id }) => bot.agent.post(`/v1/items/${id}/close`, { reason: "Moot" })],
])("after %s, Undo is told that it is too late", async (_route, look) => {
  const bot = await startBot();
  const { item, card } = await approved(bot);
  const undoable = await bot.shows(card, /Ready for/);
  await look(bot, item);
  await bot.slack.as("U1").click(undoable, "Undo");
  await bot.tells("U1", /too late/);
  expect((await bot.read(item)).status).toBe("answered");
});

test("when an undo and a read race on two replicas, what the agent saw stands", async () => {
  const bot = await startBot();
  await bot.replica();
  for (let round = 0; round < 8; round++) {
    const { item, card } = await approved(bot, { key: `race-${round}`, session: `race-${round}` });
    const undoable = await bot.shows(card, /Ready for/);
    const [, mail] = await Promise.all([
      bot.slack.as("U1").click(undoable, "Undo"),
      bot.mail(`?session=race-${round}`),
    ]);
    expect((await bot.read(item)).status).toBe(mail.length > 0 ? "answered" : "open");
  }
});

test("a revision during the hold voids the answer, and the person is told", async () => {
  const bot = await startBot(HOLD);
  const { item, card } = await approved(bot);
  await bot.ask({ title: "Deploy api 4.3?" });
  await expect.poll(() => bot.slack.thread(card).map(textOf).join()).toMatch(/U1.*changed the question/);

  await bot.advance(60);
  expect(await bot.read(item)).toMatchObject({ revision: 2, status: "open" });
  expect(await bot.mail()).toEqual([]);
});

test("a close during the hold voids the answer, and the person is told", async () => {
  const bot = await startBot(HOLD);
  const { item, card } = await approved(bot);
  const closed = await bot.agent.post(`/v1/items/${item.id}/close`, { reason: "Rolled back" });
  expect(closed.body.status).toBe("closed");
  expect(JSON.stringify(closed.body)).not.toMatch(/approved|U1/);
  await expect.poll(() => bot.slack.thread(card).map(textOf).join()).toMatch(/U1.*was not sent/);

  await bot.advance(60);
  expect(await bot.mail()).toEqual([]);
});

test("after the hold an answer stands: a close is refused, and a revision leaves it under its own", async () => {
  const bot = await startBot(HOLD);
  const { item } = await approved(bot);
  await bot.advance(60);
  expect(await bot.agent.post(`/v1/items/${item.id}/close`, { reason: "Moot" })).toMatchObject(
    problem(409, "already_settled"),
  );

  await bot.ask({ title: "Deploy api 4.3?" });
  expect(await bot.read(item)).toMatchObject({ revision: 2, status: "open" });
  expect(await bot.mail()).toMatchObject([
    {
      data: {
        superseded: true,
        text: expect.stringMatching(/^Superseded/),
        item: { revision: 1, title: APPROVAL.title },
      },
    },
  ]);
});

test("a click on the old question, or on the new one in its first second, records nothing", async () => {
  const bot = await startBot();
  const { item, card: old } = await bot.ask();
  const { card } = await bot.ask({ title: "Drop the database?" });
  await bot.advance(-30);
  await bot.slack.as("U1").click(card, "Approve");
  await bot.tells("U1", /changed just now/);

  await later(bot, 31);
  await bot.slack.as("U2").click(old, "Approve");
  await bot.tells("U2", /nothing was recorded/);
  expect((await bot.read(item)).status).toBe("open");

  await bot.slack.as("U1").click(card, "Approve");
  expect(await bot.read(item)).toMatchObject({ revision: 2, status: "answered" });
});

test("a modal that was open while the question changed shows the new one, and what was typed", async () => {
  const bot = await startBot();
  const person = bot.slack.as("U1");
  const { item, card } = await bot.ask({ title: "Which region?", response: { type: "text" } });
  await person.open(card, "Reply");
  await bot.ask({ title: "Which zone?", response: { type: "text" } });

  expect(await person.submit("eu-west")).toMatchObject({ outcome: "updated" });
  expect(textOf(person.modal())).toMatch(/Which zone\?/);
  expect(textOf(person.modal())).toMatch(/eu-west/);
  expect((await bot.read(item)).status).toBe("open");

  expect(await person.submit("zone b")).toMatchObject({ outcome: "closed" });
  expect(await bot.read(item)).toMatchObject({ revision: 2, answer: { note: "zone b" } });
});

test("a form that was open while it became an approval approves nothing", async () => {
  const bot = await startBot();
  const person = bot.slack.as("U1");
  const form = { type: "form", fields: [{ type: "text", label: "Region" }] };
  const { item, card } = await bot.ask({ response: form });
  await person.open(card, "Fill in");
  await bot.ask({ title: "Drop the database?" });

  expect(await person.submit({ Region: "eu-west" })).toMatchObject({ outcome: "updated" });
  expect(textOf(person.modal())).toMatch(/eu-west/);
  expect((await bot.read(item)).status).toBe("open");
});

test("a modal submitted again after an undo does not bring the answer back", async () => {
  const bot = await startBot(HOLD);
  const person = bot.slack.as("U1");
  const { item, card } = await bot.ask({ response: { type: "text" } });
  const modal = await person.open(card, "Reply");
  await person.submit("eu-west");
  await person.click(await bot.shows(card, /Held until/), "Undo");
  await person.submit("eu-west", modal);

  await bot.advance(60);
  expect((await bot.read(item)).status).toBe("open");
});

test("when Slack is slow to say who clicked, the click is refused privately and the retry works", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  const lookUp = bot.slack.faults.gate("users.info");
  expect(await bot.slack.as("U1").click(card, "Approve")).toMatchObject({ acked: true });
  await bot.tells("U1", /try again/);
  expect((await bot.read(item)).status).toBe("open");

  lookUp.release();
  await bot.slack.as("U1").click(card, "Approve");
  expect((await bot.read(item)).status).toBe("answered");
  expect(bot.slack.calls("users.info")).toHaveLength(1);
});

test("a stall of the server's own is not taken for Slack being slow", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  const lookUp = bot.slack.faults.gate("users.info");
  const click = bot.slack.as("U1").click(card, "Approve");
  await lookUp.reached;
  lookUp.release();
  // As a slow disk blocks the process when the embedded database syncs.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 800);
  await click;

  expect((await bot.read(item)).status).toBe("answered");
});

test("a modal opens without waiting to learn who asked for it", async () => {
  const bot = await startBot();
  const { card } = await bot.ask({ response: { type: "text" } });
  bot.slack.faults.gate("users.info");
  expect(textOf(await bot.slack.as("U1").open(card, "Reply"))).toContain(APPROVAL.title);
});

test.each(["socket", "http"])("by %s, a click that cannot be committed is not acknowledged", async (mode) => {
  const bot = await startBot({ mode });
  bot.expectsTrouble = true;
  const { item, card } = await bot.ask();
  await bot.sql`alter table deliveries add constraint broken check (false)`;
  const click = bot.slack.as("U1").click(card, "Approve");
  await bot.tells("U1", /may not have been recorded/);
  expect((await bot.read(item)).status).toBe("open");

  // Spares the test Slack's three seconds. An acknowledgement would have come before the notice.
  await bot.slack.close();
  expect(await click).toMatchObject({ acked: false });
});

test("an acknowledged click survives a restart, and its hold still ends", async () => {
  const bot = await startBot(HOLD);
  await approved(bot);
  await bot.stop();
  await bot.advance(60);
  await bot.restart();
  expect(await bot.mail("?wait=30")).toMatchObject([{ type: "item.answered" }]);
});
