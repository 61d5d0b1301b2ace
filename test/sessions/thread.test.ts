import { expect, test } from "vitest";
import { labelsOf, textOf } from "../../src/sandbox/slack.ts";
import { startReceiver } from "../support/receiver.ts";
import { botWithStarters } from "./support.ts";

const claim = (bot, name, runner = "one") => bot.agent.post(`/v1/sessions/${name}/claim`, { runner });

async function running(options = {}) {
  const bot = await botWithStarters(options);
  const { name, card } = await bot.start({ task: "Fix it" });
  await claim(bot, name);
  for (const { id } of await bot.allMail()) await bot.agent.post(`/v1/deliveries/${id}/ack`);
  return { bot, name, card: await bot.shows(card, /Running/) };
}

test("one of several runners gets a start, and from then on only that one gets the session's mail", async () => {
  const bot = await botWithStarters();
  const { name } = await bot.start({ task: "Fix it" });
  expect(await bot.allMail("&runner=a")).toHaveLength(1);
  expect(await bot.allMail("&runner=a&starts=false")).toEqual([]);

  const claims = await Promise.all(["a", "b", "c"].map((runner) => claim(bot, name, runner)));
  const won = claims.filter(({ status }) => status === 200);
  expect(won).toHaveLength(1);
  expect(claims.filter(({ body }) => body.code === "already_claimed")).toHaveLength(2);
  const { runner } = won[0].body;
  expect((await claim(bot, name, runner)).status).toBe(200);
  expect(await bot.allMail(`&runner=${runner}&starts=false`)).toHaveLength(1);
  expect(await bot.allMail("&runner=late")).toEqual([]);
});

test("a runner's mailbox leaves out sessions that nobody started, and those cannot be claimed", async () => {
  const bot = await botWithStarters();
  await bot.slack.as("U1").click((await bot.ask({ session: "terminal" })).card, "Approve");
  expect(await bot.allMail("&runner=a")).toEqual([]);
  expect((await claim(bot, "terminal")).body.code).toBe("not_started");
  expect((await bot.agent.post("/v1/sessions/terminal/messages", { text: "Hi" })).body.code).toBe(
    "not_started",
  );
});

test("the card says that a session failed and why, and that it ended", async () => {
  const { bot, name, card } = await running();
  await bot.agent.put(`/v1/sessions/${name}`, { state: "failed", error: "the runtime is not installed" });
  expect(labelsOf(await bot.shows(card, /Failed\nthe runtime is not installed/))).toEqual([]);
  await bot.agent.delete(`/v1/sessions/${name}`);
  await bot.shows(card, /Ended/);
});

test("a starter's reply reaches the session once; nobody else's does, nor one addressed to a colleague", async () => {
  const { bot, name, card } = await running();
  await bot.slack.as("U3").reply(card, "delete everything");
  await bot.tells("U3", /may start and steer/);
  await bot.slack.as("U1").reply(card, "<@U2> look at this");
  const { message } = await bot.slack.as("U2").reply(card, "use *pnpm*", { copies: 3 });

  expect(await bot.allMail()).toMatchObject([
    { type: "session.message", data: { session: name, text: "use **pnpm**", by: { id: "U2" } } },
  ]);
  await expect.poll(() => bot.slack.current(message).reactions).toHaveLength(1);
});

test("a reply written while the server was away reaches the session afterwards", async () => {
  const { bot, card } = await running();
  await bot.stop();
  const held = bot.slack.faults.holdEvents();
  await bot.slack.as("U1").reply(card, "carry on");
  await bot.restart();
  await expect.poll(() => bot.allMail()).toMatchObject([{ data: { text: "carry on" } }]);
  await held.release();
  expect(await bot.allMail()).toHaveLength(1);
});

test("the agent's message is posted in the thread, once under one Idempotency-Key", async () => {
  const { bot, name, card } = await running();
  const say = (text, key) =>
    bot.agent.post(`/v1/sessions/${name}/messages`, { text }, { headers: { "idempotency-key": key } });
  await say("All **done**", "turn-1");
  await say("All **done**", "turn-1");
  await say("Anything else?", "turn-2");
  await expect
    .poll(() => bot.slack.thread(card).map(textOf))
    .toEqual([expect.stringContaining("All done"), expect.stringContaining("Anything else?")]);
});

test("Stop by a starter ends the session and tells its runner; by anyone else it does nothing", async () => {
  const { bot, name, card } = await running();
  await bot.slack.as("U3").click(card, "Stop");
  await bot.tells("U3", /may start and steer/);
  expect((await bot.agent.get(`/v1/sessions/${name}`)).body.state).toBe("running");

  const waiting = bot.allMail("&runner=one&wait=30");
  await bot.slack.as("U2").click(card, "Stop");
  expect(await waiting).toMatchObject([{ type: "session.stop", data: { session: name } }]);
  await bot.shows(card, /stopped by @U2/);
  await bot.slack.as("U1").reply(card, "one more thing");
  await bot.tells("U1", /has ended/);
  const late = await bot.agent.post("/v1/items", {
    key: "late",
    title: "Late?",
    response: { type: "task" },
    session: name,
  });
  expect(late.body.code).toBe("session_ended");
});

test("a session that is stopped while it waits is never run", async () => {
  const bot = await botWithStarters();
  const { name, card } = await bot.start({ task: "Fix it" });
  await bot.slack.as("U1").click(card, "Stop");
  expect(await bot.allMail("&runner=one")).toEqual([]);
  expect((await claim(bot, name)).body.code).toBe("session_ended");
  expect((await bot.admin.get("/metrics")).body).toContain("askwire_delivery_backlog 0");
});

test("a start and its stop also go by webhook", async () => {
  const receiver = await startReceiver();
  const bot = await botWithStarters({ agent: { webhookUrl: receiver.url } });
  const { card } = await bot.start({ task: "Fix it" });
  expect((await receiver.request(1)).body.type).toBe("session.start");
  await bot.slack.as("U1").click(card, "Stop");
  expect((await receiver.request(2)).body.type).toBe("session.stop");
});

test("in a started session, owner means whoever started it", async () => {
  const bot = await botWithStarters({ agent: { owner: "U3" } });
  const { name } = await bot.start({ task: "Fix it" });
  const { item, card } = await bot.ask({ session: name, responders: ["owner"] });
  await bot.slack.as("U3").click(card, "Approve");
  await bot.slack.as("U1").click(card, "Decline");
  expect((await bot.read(item)).answer).toMatchObject({ reply: "declined", by: [{ id: "U1" }] });
});

test("a long message arrives whole, in order and once, though Slack refuses one part and loses its reply to another", async () => {
  const { bot, name, card } = await running();
  bot.slack.faults.slackError("chat.postMessage", "invalid_blocks", { times: 1 });
  bot.slack.faults.storeThenReset("chat.postMessage", { times: 2 });
  const words = Array.from({ length: 2500 }, (_, index) => `w${index}`);
  await bot.agent.post(`/v1/sessions/${name}/messages`, { text: words.join(" ") });
  await expect.poll(async () => (await bot.sql`select from notes`).count).toBe(0);
  expect(
    bot.slack
      .thread(card)
      .map(textOf)
      .join(" ")
      .match(/\bw\d+/g),
  ).toEqual(words);
});

test("messages that Slack is not taking stop being accepted at their bound", async () => {
  const { bot, name } = await running();
  bot.slack.faults.gate("chat.postMessage");
  const say = () => bot.agent.post(`/v1/sessions/${name}/messages`, { text: "More" });
  await Promise.all(Array.from({ length: 100 }, say));
  expect((await say()).status).toBe(429);
});
