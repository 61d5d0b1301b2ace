import { describe, expect, test } from "vitest";
import { labelsOf, textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { allSaid, choice, eventsOf, statusOf, TEXT, threadShows } from "./support.ts";

const reactionsOn = (bot, { message }) => JSON.stringify(bot.slack.current(message).reactions ?? []);
const mailTypes = async (bot) => (await bot.mail()).map(({ type }) => type);

test("a whole, unmistakable reply answers, and is marked as taken", async () => {
  const bot = await startBot();
  const cases = [
    [APPROVAL, "Approve.", { reply: "approved" }],
    [APPROVAL, "DECLINE", { reply: "declined" }],
    [APPROVAL, "decline: use staging", { reply: "declined", note: "use staging" }],
    [{ response: { type: "task" } }, "Done.", { reply: "done" }],
    [{ response: { type: "none" } }, "ack", { reply: "acknowledged" }],
    [choice(["Blue", "Green"]), "2", { reply: "chose", choices: ["Green"] }],
    [choice(["Blue", "Green"]), "blue.", { reply: "chose", choices: ["Blue"] }],
    [
      choice(["Blue", "Green", "Red"], { multiple: true }),
      "red, 1",
      { reply: "chose", choices: ["Blue", "Red"] },
    ],
    [TEXT, "<@UBOT> the second one", { reply: "answered", note: "the second one" }],
    [
      TEXT,
      "*Not* `a &lt; b`, see <https://example.com/a|the plan>",
      { reply: "answered", note: "**Not** `a < b`, see [the plan](https://example.com/a)" },
    ],
  ];
  for (const [at, [fields, text, reply]] of cases.entries()) {
    const { item, card } = await bot.ask({ ...fields, key: `case-${at}` });
    const written = await bot.slack.as("U2").reply(card, text);
    expect((await bot.read(item)).answer, text).toEqual({ ...reply, by: [{ id: "U2", name: "Reviewer" }] });
    await bot.shows(card, /in the thread/);
    await expect.poll(() => reactionsOn(bot, written)).toContain("white_check_mark");
  }
});

test("anything else is a comment: the item stays open, the agent hears it and can reply", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  const texts = ["yes", "what does B cost?", "approve: but only after five", "I would not approve"];
  for (const text of texts) {
    const written = await bot.slack.as("U1").reply(card, text);
    await expect.poll(() => reactionsOn(bot, written)).toContain("speech_balloon");
  }
  expect(await statusOf(bot, item)).toBe("open");
  expect((await bot.mail()).map(({ type, data }) => [type, data.comment.text, data.comment.by.id])).toEqual(
    texts.map((text) => ["item.commented", text, "U1"]),
  );

  await bot.agent.post(`/v1/items/${item.id}/comments`, { text: "About 40 a month" });
  await threadShows(bot, card, /About 40 a month/);
});

test("a reply that opens by mentioning someone else does not answer a text item", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask(TEXT);
  await bot.slack.as("U1").reply(card, "<@U2> do you know?");
  expect(await statusOf(bot, item)).toBe("open");
  expect(await mailTypes(bot)).toEqual(["item.commented"]);
});

test("a reply within a second of a changed question is only a comment, and the person is told", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  await bot.ask({ title: "Deploy api 4.3?" });
  const [{ shown }] = await bot.sql`select shown from cards where id = ${item.id}`;
  const after = (ms) => ({ ts: ((shown.revisedAt + ms) / 1000).toFixed(6) });

  await bot.slack.as("U1").reply(card, "approve", after(990));
  await bot.tells("U1", /card changed.*as a comment/);
  expect(await statusOf(bot, item)).toBe("open");
  expect(await mailTypes(bot)).toEqual(["item.commented"]);

  await bot.slack.as("U1").reply(card, "approve", after(1010));
  expect(await bot.read(item)).toMatchObject({ status: "answered", revision: 2 });
});

test("a reply that was typed before an undo and arrives after it does not bring the answer back", async () => {
  const bot = await startBot({ rules: { undoSeconds: 60 } });
  const { item, card } = await bot.ask();
  const person = bot.slack.as("U1");
  const held = bot.slack.faults.holdEvents();
  await person.reply(card, "approve");
  await person.click(card, "Approve");
  await person.click(await bot.shows(card, /Held/), "Undo");
  await held.release();
  await bot.advance(120);
  expect(await statusOf(bot, item)).toBe("open");
});

test("a number that is one option's label and another's position is only a comment", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask(choice(["2", "4", "8"]));
  await bot.slack.as("U1").reply(card, "2");
  await bot.tells("U1", /could mean/);
  expect(await statusOf(bot, item)).toBe("open");
  expect(await mailTypes(bot)).toEqual(["item.commented"]);
});

test("replies also sent to the channel, and replies with files, count", async () => {
  const bot = await startBot();
  const approval = await bot.ask();
  const text = await bot.ask({ ...TEXT, key: "log" });
  await bot.slack.as("U1").reply(approval.card, "approve", { broadcast: true });
  await bot.slack.as("U1").reply(text.card, "Here it is", { file: "server.log" });
  expect(await statusOf(bot, approval.item)).toBe("answered");
  expect((await bot.read(text.item)).answer.note).toMatch(/^Here it is\n[^]*server\.log/);
});

test("neither another bot nor the agent's own comment answers", async () => {
  const bot = await startBot();
  bot.slack.directory.addUser({ id: "UOTHERBOT", kind: "bot" });
  const { item, card } = await bot.ask(TEXT);
  const echoes = bot.slack.faults.holdEvents();
  await bot.agent.post(`/v1/items/${item.id}/comments`, { text: "approve" });
  await threadShows(bot, card, /approve/);
  await bot.slack.as("UOTHERBOT").reply(card, "approve");
  expect((await echoes.release()).length).toBeGreaterThan(1);
  expect(await statusOf(bot, item)).toBe("open");
  expect(await bot.mail()).toEqual([]);
});

test("what an app writes under a person's name is not that person's answer", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  await bot.slack.as("U1").reply(card, "approve", { throughApp: "ACONNECTOR" });
  expect(await statusOf(bot, item)).toBe("open");
  expect(await bot.mail()).toEqual([]);
});

test("editing or deleting a reply changes no answer, and makes none", async () => {
  const bot = await startBot({ rules: { undoSeconds: 60 } });
  const { item, card } = await bot.ask();
  const person = bot.slack.as("U1");
  await person.edit((await person.reply(card, "hmm")).message, "approve");
  const { message } = await person.reply(card, "decline: not today");
  await person.edit(message, "approve");
  await person.delete(message);
  await bot.advance(60);
  expect((await bot.read(item)).answer).toMatchObject({ reply: "declined", note: "not today" });
});

test("an over-long answer is refused privately, and never cut", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask(TEXT);
  await bot.slack.as("U1").reply(card, "x".repeat(4001));
  await bot.tells("U1", /4000 characters/);
  await bot.slack.as("U1").reply(card, "y".repeat(4000));
  expect((await bot.read(item)).answer.note).toBe("y".repeat(4000));
});

test("a vote by reply comes with a private way to take it back", async () => {
  const bot = await startBot({ rules: { quorum: 2 } });
  const { card } = await bot.ask();
  await bot.slack.as("U1").reply(card, "approve");
  const notice = await bot.tells("U1", /1 of 2/);
  expect(labelsOf(notice)).toEqual(["Undo"]);
  await bot.shows(card, /1 of 2/);
  await bot.slack.as("U1").click(notice, "Undo");
  await bot.shows(card, /0 of 2/);
});

describe.each(["socket", "http"])("in %s mode", (mode) => {
  test("an event that is delivered three times, or only as a retry, is taken once", async () => {
    const bot = await startBot({ mode });
    const { item, card } = await bot.ask();
    await bot.slack.as("U1").reply(card, "why now?", { copies: 3 });
    await bot.slack.as("UGUEST").reply(card, "approve", { copies: 3 });
    await bot.slack.as("U1").reply(card, "approve", { onlyAsRetry: true });
    expect(await mailTypes(bot)).toEqual(["item.commented", "item.answered"]);
    expect(await eventsOf(bot, item, "answer.refused")).toHaveLength(1);
    await allSaid(bot);
    expect(bot.slack.calls("reactions.add")).toHaveLength(2);
  });
});

describe("after an outage", () => {
  /** Slack sends nothing of what is written from here on. */
  const loseEvents = (bot) => bot.slack.faults.holdEvents();

  test("replies whose events never came are taken, in order and once", async () => {
    const bot = await startBot();
    const { item, card } = await bot.ask();
    await bot.slack.as("U1").reply(card, "seen before");
    const lost = loseEvents(bot);
    await bot.slack.as("U1").reply(card, "missed");
    await bot.slack.as("UGUEST").reply(card, "decline");
    await bot.slack.as("U2").reply(card, "approve");
    await bot.restart();

    expect((await bot.read(item, "?wait=15")).answer).toMatchObject({
      reply: "approved",
      by: [{ id: "U2" }],
    });
    await lost.release();
    expect((await bot.read(item)).comments.map(({ text }) => text)).toEqual(["seen before", "missed"]);
  });

  test("a reply by someone whom Slack hides from the bot holds up no later reply", async () => {
    const bot = await startBot();
    const { item, card } = await bot.ask();
    loseEvents(bot);
    bot.slack.faults.slackError("users.info", "user_not_visible", {
      matching: ({ user }) => user === "UOUTSIDER",
    });
    await bot.slack.as("UOUTSIDER").reply(card, "decline");
    await bot.slack.as("U2").reply(card, "approve");
    await bot.restart();
    expect((await bot.read(item, "?wait=10")).answer).toMatchObject({ reply: "approved" });
  });

  test("a thread that cannot be read holds up no other", async () => {
    const bot = await startBot();
    const good = await bot.ask();
    const bad = await bot.ask({ key: "first-in-line", priority: "urgent" });
    loseEvents(bot);
    await bot.slack.as("U2").reply(good.card, "approve");
    const fault = bot.slack.faults.httpError("conversations.replies", {
      matching: ({ ts }) => ts === bad.card.ts,
    });
    await bot.restart();
    await fault.reached;
    expect((await bot.read(good.item, "?wait=15")).status).toBe("answered");
  });

  test("among many cards, only threads with new replies are read", async () => {
    const bot = await startBot();
    const asks = await Promise.all(Array.from({ length: 13 }, (_, at) => bot.ask({ key: `ask-${at}` })));
    loseEvents(bot);
    const reconnectAfter = async (ask) => {
      await bot.slack.as("U1").reply(ask.card, "a question");
      bot.slack.faults.refreshSockets();
      await expect.poll(async () => (await bot.read(ask.item)).comments).toHaveLength(1);
    };
    await reconnectAfter(asks[3]);
    await reconnectAfter(asks[7]);
    await bot.stop();
    expect(bot.slack.calls("conversations.replies").map(({ args }) => args.ts)).toEqual([
      asks[3].card.ts,
      asks[7].card.ts,
    ]);
  });
});

test("a reply to a settled card is told who settled it", async () => {
  const bot = await startBot();
  const { card } = await bot.ask();
  await bot.slack.as("U1").click(card, "Decline");
  await bot.slack.as("U2").reply(card, "approve");
  expect(textOf(await bot.tells("U2", /settled/))).toMatch(/@U1 declined/);
});
