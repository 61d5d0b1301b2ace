import { expect, test } from "vitest";
import { labelsOf, textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL } from "../support/bot.ts";
import { SERVER_URL } from "../support/database.ts";
import { approved, everyRow, park, problem } from "../support/moves.ts";
import { hang, startReceiver } from "../support/receiver.ts";
import { botWithStarters } from "./support.ts";

const DAY = 86_400;
const DEPLOYER = "/v1/admin/agents/deployer";
const INBOX = "/v1/admin/inboxes/default";

const claim = (bot, { name }) => bot.agent.post(`/v1/sessions/${name}/claim`, { runner: "r" });
const stateOf = async (bot, { name }) => (await bot.agent.get(`/v1/sessions/${name}`)).body.state;
const backlogOf = async (bot) =>
  Number(/^askwire_delivery_backlog (\d+)/m.exec((await bot.admin.get("/metrics")).body)[1]);

/** The agent has a second inbox, and a running session whose mailbox is empty. */
async function running() {
  const bot = await botWithStarters({ rules: { retentionDays: 1 } });
  await bot.admin.put("/v1/admin/inboxes/other", { channel: "U2" });
  await bot.admin.patch(DEPLOYER, { inboxes: ["default", "other"] });
  const session = await bot.start({ task: "Fix it" });
  await claim(bot, session);
  await bot.agent.post(`/v1/deliveries/${(await bot.allMail())[0].id}/ack`);
  return { bot, session: { ...session, card: await bot.shows(session.card, /Running/) } };
}

async function expectItemsPruned(bot) {
  await expect.poll(() => bot.sql`select from cards where due_at is not null`).toHaveLength(0);
  await bot.advance(2 * DAY);
  await bot.restart();
  await expect.poll(() => bot.sql`select from items`).toHaveLength(0);
}

test.each([
  ["deleted", (bot) => bot.admin.delete(INBOX), /deleted the inbox/],
  [
    "taken from the agent",
    (bot) => bot.admin.patch(DEPLOYER, { inboxes: ["other"] }),
    /Ended.*no longer has/,
  ],
])("an inbox that is %s ends the sessions started there, for good", async (_, takeAway, says) => {
  const { bot, session } = await running();
  const waiting = await bot.start({ task: "Later" });
  const failed = await bot.start({ task: "Broken" });
  await bot.agent.put(`/v1/sessions/${failed.name}`, { state: "failed" });
  const wait = await park(bot.agent, `/v1/deliveries?session=${session.name}&wait=55`);
  await takeAway(bot);

  expect([await stateOf(bot, session), await stateOf(bot, waiting)]).toEqual(["ended", "ended"]);
  const { deliveries } = (await wait.answer).body;
  expect(deliveries).toMatchObject([{ type: "session.stop" }]);
  expect((await claim(bot, waiting)).status).toBe(409);
  for (const { name } of [session, waiting, failed]) {
    const post = await bot.agent.post("/v1/items", { ...APPROVAL, session: name, inbox: "other" });
    expect(post).toMatchObject(problem(409, "session_ended", /for good/));
  }
  for (const { card } of [session, waiting]) expect(labelsOf(await bot.shows(card, says))).toEqual([]);
  await bot.agent.post(`/v1/deliveries/${deliveries[0].id}/ack`);
  expect(await backlogOf(bot)).toBe(0);
});

test.runIf(SERVER_URL)("a claim in the middle of that is refused", async () => {
  const bot = await botWithStarters();
  await bot.admin.put("/v1/admin/inboxes/other", { channel: "U2" });
  const waiting = await bot.start({ task: "Fix it" });
  await expect.poll(() => bot.sql`select from cards where due_at is not null`).toHaveLength(0);
  const blocked = () =>
    bot.sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;

  const calls = await bot.sql.begin(async (transaction) => {
    // The change gets as far as the session's card, and waits there.
    await transaction`select from cards for update`;
    const change = bot.admin.patch(DEPLOYER, { inboxes: ["other"] });
    await expect.poll(blocked).toHaveLength(1);
    const claimed = claim(bot, waiting);
    await expect.poll(blocked).toHaveLength(2);
    return { change, claimed };
  });
  expect([(await calls.change).status, (await calls.claimed).status]).toEqual([200, 409]);
});

test("a stop that has not been read outlives its inbox", async () => {
  const { bot, session } = await running();
  await bot.slack.as("U1").click(session.card, "Stop");
  await bot.admin.delete(INBOX);
  expect(await bot.allMail()).toMatchObject([{ type: "session.stop" }]);
});

test("an answer that is on its way to the webhook is not also reported lost with its inbox", async () => {
  const receiver = await startReceiver(hang);
  const bot = await botWithStarters();
  await bot.admin.patch(DEPLOYER, { webhookUrl: receiver.url });
  await bot.slack.as("U1").click((await bot.ask()).card, "Approve");
  await receiver.request();
  await bot.admin.delete(INBOX);
  expect(await bot.allMail()).toEqual([]);
  await receiver.down();
});

test("losing another inbox leaves a session running", async () => {
  const { bot, session } = await running();
  await bot.admin.patch(DEPLOYER, { inboxes: ["default"] });
  await bot.admin.delete("/v1/admin/inboxes/other");
  expect(await stateOf(bot, session)).toBe("running");
});

test("a start that commits as its agent loses the inbox cannot be claimed", async () => {
  const bot = await botWithStarters();
  const waiting = await bot.start({ task: "Fix it" });
  await bot.sql`update agents set inboxes = '{}'`;
  expect(await claim(bot, waiting)).toMatchObject(problem(409, "session_ended"));
  await bot.shows(waiting.card, /Ended.*no longer has/);
  expect(await backlogOf(bot)).toBe(0);
});

test("a webhook hears that a deleted inbox has ended its session", async () => {
  const receiver = await startReceiver();
  const bot = await botWithStarters({ agent: { webhookUrl: receiver.url } });
  await bot.start({ task: "Fix it" });
  await receiver.request(1);
  await bot.admin.delete(INBOX);
  expect((await receiver.request(2)).body.type).toBe("session.stop");
});

test("a deleted inbox's cards stop asking, and whoever awaits an outcome is told, for a week", async () => {
  const bot = await botWithStarters();
  await bot.read((await approved(bot, { key: "collected" })).item);
  await bot.ask({ key: "notice", response: { type: "none" } });
  const unseen = await approved(bot, { key: "unseen", session: "busy" });
  const { item, card } = await bot.ask({ title: "Feed the aardvark?", metadata: { pet: "aardvark" } });
  await bot.cardOf(unseen.item);
  const wait = await park(bot.agent, "/v1/deliveries?wait=55");
  bot.slack.faults.rateLimit("chat.update", { retryAfter: 1, times: 1 });
  await bot.admin.delete(INBOX);

  expect((await bot.allMail()).map(({ data }) => data.item.key).sort()).toEqual(["deploy", "unseen"]);
  expect((await wait.answer).body.deliveries).toMatchObject([
    { type: "item.failed", data: { error: "inbox_deleted", item: { id: item.id, revision: 1 } } },
  ]);
  expect(JSON.stringify(await everyRow(bot))).not.toMatch(/Feed the|"pet"/);
  await bot.shows(card, "deleted the inbox");
  expect(textOf(bot.slack.current(unseen.card))).toMatch("Approved");

  await bot.advance(6 * DAY);
  await bot.restart();
  expect(await bot.allMail()).toHaveLength(2);
  await bot.advance(2 * DAY);
  await bot.restart();
  await expect.poll(() => bot.allMail()).toEqual([]);
});

test("a deleted agent's sessions end, take no replies, and leave nothing waiting", async () => {
  const { bot, session } = await running();
  const waiting = await bot.start({ task: "Later" });
  const sent = await approved(bot, { key: "sent" });
  await bot.mail();
  const unseen = await approved(bot);
  const unawaited = await approved(bot, { key: "unawaited", needsReply: false });
  for (const { card } of [unseen, unawaited]) await bot.shows(card, /Ready for/);
  await bot.admin.delete(DEPLOYER);

  for (const { card } of [session, waiting]) await bot.shows(card, /Ended.*agent was removed/);
  for (const { card } of [unseen, unawaited]) await bot.shows(card, /Not delivered.*deployer.* was removed/);
  await bot.shows(sent.card, /Sent, but never confirmed/);
  await bot.slack.as("U1").reply(session.card, "Are you there?");
  await bot.tells("U1", /session has ended/);
  expect(await backlogOf(bot)).toBe(0);
  await expectItemsPruned(bot);
});

test("undoing an answer to a deleted agent closes the item, and announces no reopening", async () => {
  const bot = await botWithStarters();
  const { item, card } = await approved(bot, { requester: "U2" });
  await bot.admin.delete(DEPLOYER);
  await bot.slack.as("U1").click(await bot.cardOf(item), "Undo");
  expect(labelsOf(await bot.shows(card, /Closed[^]*removed/))).toEqual([]);
  await expect.poll(() => bot.sql`select from notes`).toHaveLength(0);
  expect(bot.slack.thread(card).map(textOf).join()).not.toMatch("open again");
});

test("an answer given after Stop is not promised to the session, and holds up nothing", async () => {
  const { bot, session } = await running();
  const { item, card } = await bot.ask({ session: session.name });
  await bot.slack.as("U1").click(session.card, "Stop");
  await bot.agent.post(`/v1/deliveries/${(await bot.allMail())[0].id}/ack`);
  await bot.slack.as("U1").click(await bot.cardOf(item), "Approve");
  await bot.shows(card, /Not delivered: the session has ended for good/);
  expect(await backlogOf(bot)).toBe(0);
  await expectItemsPruned(bot);
});
