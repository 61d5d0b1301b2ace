import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { labelsOf, textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { approved, audited, later, park } from "../support/moves.ts";
import { hang, reset, startReceiver, status } from "../support/receiver.ts";

async function start(answer?, { rules = {}, settings = {} } = {}) {
  const receiver = await startReceiver(answer);
  const bot = await startBot({ rules, settings, agent: { webhookUrl: receiver.url } });
  return { bot, receiver };
}

const NO_RETRIES = { rules: { retrySeconds: 0 } };
const secondsToNextTry = async (bot) =>
  (await bot.sql`select (due_at - clock_ms()) / 1000.0::float as seconds from deliveries`)[0].seconds;

test("a timeout counts as exposure: the answer stays, unconfirmed, and Retry sends the same id and body", async () => {
  const { bot, receiver } = await start(hang, { ...NO_RETRIES, settings: { webhookTimeoutMs: 300 } });
  const { card } = await approved(bot);
  const unconfirmed = await bot.shows(card, /unconfirmed|Open again/);
  expect(labelsOf(unconfirmed)).toEqual(["Retry"]);

  receiver.answer = status(204);
  await bot.slack.as("U2").click(unconfirmed, "Retry");
  await bot.shows(card, /deployer has it/);
  const [first, second] = receiver.received;
  expect(second.raw).toBe(first.raw);
  expect(second.headers["webhook-id"]).toBe(first.body.id);
});

test.each([
  ["a reset", reset],
  ["a 400", status(400)],
  ["a 503", status(503)],
])("%s counts as exposure, and the answer stays in the mailbox", async (_what, answer) => {
  const { bot, receiver } = await start(answer, NO_RETRIES);
  const { card } = await approved(bot);
  expect(labelsOf(await bot.shows(card, /unconfirmed|Open again/))).toEqual(["Retry"]);
  expect(await bot.mail()).toEqual([receiver.received[0].body]);
});

test("an Undo is too late while the webhook is still on its way", async () => {
  const { bot, receiver } = await start(hang, { rules: { undoSeconds: 60 } });
  const { item, card } = await approved(bot);
  const held = await bot.shows(card, /Held until/);
  await bot.slack.as("U1").click(held, "Send now");
  await receiver.request();

  await bot.slack.as("U1").click(held, "Undo");
  expect((await bot.read(item)).status).toBe("answered");
  await bot.tells("U1", /too late/);
  await receiver.down();
});

test("an answer that never left is undone when its retries run out, and the thread says so", async () => {
  const { bot, receiver } = await start(undefined, { rules: { retrySeconds: 60 } });
  await receiver.down();
  const { item, card } = await approved(bot);
  await bot.shows(card, /Retrying.*refused/);
  await later(bot, 60);

  const reopened = await bot.shows(card, /Open again.*could not be delivered/);
  expect(textOf(reopened)).not.toContain(new URL(receiver.url).port);
  await expect.poll(() => bot.slack.thread(card).map(textOf)).toEqual([expect.stringMatching(/again.*U1/)]);
  await bot.slack.as("U1").click(card, "Approve");
  expect((await bot.read(item)).status).toBe("open");
  expect(await bot.mail()).toEqual([]);

  await receiver.up();
  await bot.slack.as("U2").click(reopened, "Decline");
  expect((await receiver.request()).body.data.answer.reply).toBe("declined");
});

test("a refused last attempt does not undo an answer that an earlier attempt may have shown", async () => {
  const { bot, receiver } = await start(status(500, { connection: "close" }), {
    rules: { retrySeconds: 60 },
  });
  const { item, card } = await approved(bot);
  await bot.shows(card, /Retrying.*500/);
  await receiver.down();
  await later(bot, 60);

  expect(textOf(await bot.shows(card, /unconfirmed|Open again/))).toMatch(/unconfirmed.*refused/);
  expect((await bot.read(item)).status).toBe("answered");
});

test("an answer that was read from the mailbox is not undone when its webhook never connects", async () => {
  const { bot, receiver } = await start(undefined, { rules: { retrySeconds: 60 } });
  await receiver.down();
  const { item } = await approved(bot);
  const mail = await bot.mail();
  await audited(bot, item, "delivery.failed");
  await later(bot, 60);
  await audited(bot, item, "delivery.given_up");
  expect(await bot.mail()).toEqual(mail);
  expect(mail).toHaveLength(1);
});

test("between refused attempts the person can undo, and then nothing is ever sent", async () => {
  const { bot, receiver } = await start();
  await receiver.down();
  const { card } = await approved(bot);
  await bot.slack.as("U1").click(await bot.shows(card, /Retrying/), "Undo");
  await bot.shows(card, /Open again/);

  await receiver.up();
  await later(bot, 3600);
  await approved(bot, { key: "next" });
  await receiver.request();
  expect(receiver.received.map(({ body }) => body.data.item.key)).toEqual(["next"]);
});

test("retries back off from a second to an hour, with one id and one body even after a revision", async () => {
  const { bot, receiver } = await start(status(500));
  await bot.freezeClock();
  const { item } = await approved(bot);
  for (const [at, seconds] of [1, 5, 30, 120, 600, 3600, 3600].entries()) {
    await audited(bot, item, "delivery.failed", at + 1);
    const left = await secondsToNextTry(bot);
    // A transition adds its own running time to the clock that it read.
    expect(left).toBeLessThan(seconds * 1.1 + 3);
    expect(left).toBeGreaterThanOrEqual(seconds * 0.9);
    if (at === 2) await bot.ask({ title: "Deploy api 4.3?" });
    await later(bot, left);
  }
  expect(new Set(receiver.received.map(({ raw }) => raw)).size).toBe(1);
});

test.each([
  ["120", 120],
  ["999999999", 3600],
])("Retry-After: %s puts the next try off by %i seconds", async (asked, seconds) => {
  const { bot } = await start(status(429, { "retry-after": asked }));
  const { item } = await approved(bot);
  await audited(bot, item, "delivery.failed");
  expect(await secondsToNextTry(bot)).toBeCloseTo(seconds, -1);
});

test("a 410 ends the session; its answer is kept, and is sent under the same id when it revives", async () => {
  const { bot, receiver } = await start(status(410));
  const { card } = await approved(bot);
  await bot.shows(card, /session has ended/);
  expect((await bot.agent.get("/v1/sessions/default")).body.state).toBe("ended");
  await later(bot, 7200);
  expect(await bot.mail()).toEqual([]);
  expect(receiver.received).toHaveLength(1);

  receiver.answer = status(200);
  await bot.agent.put("/v1/sessions/default", {});
  expect((await receiver.request(2)).raw).toBe(receiver.received[0].raw);
  await bot.shows(card, /deployer has it/);
});

test("an acknowledgement in the mailbox ends the webhook's retries", async () => {
  const { bot, receiver } = await start(status(500, { "retry-after": "60" }));
  const { item, card } = await approved(bot);
  await audited(bot, item, "delivery.failed");
  const [{ id }] = await bot.mail();
  expect(id).toBe(receiver.received[0].headers["webhook-id"]);
  await bot.agent.post(`/v1/deliveries/${id}/ack`);
  await bot.shows(card, /deployer has it/);
  expect(await bot.sql`select due_at from deliveries`).toEqual([{ due_at: null }]);
});

test("a read of the item empties the mailbox, and the webhook still goes", async () => {
  const { bot, receiver } = await start();
  await receiver.down();
  const { item } = await approved(bot);
  await audited(bot, item, "delivery.failed");
  await bot.read(item);
  expect(await bot.mail()).toEqual([]);
  await receiver.up();
  await later(bot, 10);
  expect((await receiver.request()).body.type).toBe("item.answered");
});

test("when a sender's lease runs out another sends again, and the first one's late failure is not recorded", async () => {
  const replies = [];
  const { bot, receiver } = await start((_request, response) => replies.push(response));
  const { item, card } = await approved(bot);
  const first = await receiver.request();
  await later(bot, 30);
  expect((await receiver.request(2)).raw).toBe(first.raw);

  replies[0].writeHead(500).end();
  await expect.poll(() => bot.logs.some(({ msg }) => msg === "webhook failed")).toBe(true);
  replies[1].end();
  await bot.shows(card, /deployer has it/);
  expect((await bot.audit(item)).map(({ type }) => type)).not.toContain("delivery.failed");
});

test("one agent's dead webhook holds at most 64 sends, and another agent's deliveries keep moving", async () => {
  const { bot, receiver } = await start();
  const dead = await startReceiver(hang);
  const stuck = await bot.addAgent({ name: "stuck", webhookUrl: dead.url });
  const post = (n) => stuck.post("/v1/items", { ...APPROVAL, session: `s${n}`, expiresInSeconds: 100 });
  await Promise.all(Array.from({ length: 70 }, (_, n) => post(n)));
  await bot.advance(100);
  await stuck.get("/v1/items?session=*");
  await dead.request(64);

  await approved(bot);
  await receiver.request();
  expect(dead.received).toHaveLength(64);
  await dead.down();
});

test("a session's webhook wins over the agent's, and a login in its address becomes a header", async () => {
  const { bot, receiver } = await start();
  const own = await startReceiver();
  await bot.agent.put("/v1/sessions/default", { webhookUrl: own.url.replace("//", "//hook:p%40ss@") });
  await approved(bot);
  expect((await own.request()).headers.authorization).toBe(`Basic ${btoa("hook:p@ss")}`);
  expect(receiver.received).toEqual([]);
});

test("during a rotation a webhook verifies with either secret, and afterwards only with the new one", async () => {
  const { bot, receiver } = await start();
  const { body: fresh } = await bot.admin.post("/v1/admin/agents/deployer/rotate", { overlapSeconds: 100 });
  const verifies =
    ({ raw, headers }, secret) =>
    () =>
      new Webhook(secret).verify(raw, headers);
  const { card } = await bot.ask({ key: "second" });
  await approved(bot);
  const during = await receiver.request();
  expect(verifies(during, fresh.webhookSecret)).not.toThrow();
  expect(verifies(during, bot.agent.webhookSecret)).not.toThrow();

  await bot.advance(100);
  await bot.slack.as("U1").click(card, "Approve");
  const after = await receiver.request(2);
  expect(verifies(after, fresh.webhookSecret)).not.toThrow();
  expect(verifies(after, bot.agent.webhookSecret)).toThrow(/signature/);
});

test("a redirect is not followed", async () => {
  const elsewhere = await startReceiver();
  const { bot } = await start(status(307, { location: elsewhere.url }), NO_RETRIES);
  const { card } = await approved(bot);
  await bot.shows(card, /unconfirmed.*307/);
  expect(elsewhere.received).toEqual([]);
});

test("a 200 with an endless body acknowledges, and its connection is cut", async () => {
  let cut = false;
  const endless = (_request, response) => {
    const pour = () => response.write(Buffer.alloc(32 * 1024), (error) => error || setImmediate(pour));
    response.on("close", () => (cut = true));
    pour();
  };
  const { bot } = await start(endless, { settings: { webhookTimeoutMs: 120_000 } });
  const { card } = await approved(bot);
  await bot.shows(card, /deployer has it/);
  await expect.poll(() => cut).toBe(true);
});

test("a delivery does not wait for Slack, and Slack's failure undoes nothing", async () => {
  const { bot, receiver } = await start();
  const { item, card } = await bot.ask();
  const wait = await park(bot.agent, `/v1/items/${item.id}?wait=30`);
  const fault = bot.slack.faults.httpError("chat.update");
  await bot.slack.as("U1").click(card, "Approve");
  await Promise.all([receiver.request(), fault.reached]);
  expect((await wait.answer).body.status).toBe("answered");

  fault.clear();
  await bot.shows(card, /deployer has it/);
});
