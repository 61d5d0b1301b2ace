import { expect, test } from "vitest";
import { labelsOf, textOf } from "../../src/sandbox/slack.ts";
import { random } from "../secrets/credentials.ts";
import { startBot } from "../support/bot.ts";
import { choice, listOf, modalShows, NOTICE, statusOf, TEXT } from "./support.ts";

/** Adds the private channel C2, without U2, with an inbox and an agent of its own. */
async function withPrivateInbox(bot) {
  bot.slack.directory.addChannel({ id: "C2", private: true, members: ["U1"] });
  await bot.admin.put("/v1/admin/inboxes/private", { channel: "C2", undoSeconds: 0 });
  return bot.addAgent({ name: "auditor", inboxes: ["private"] });
}

const homeOf = async (bot, userId) => textOf(await bot.slack.as(userId).openHome());
const homeShows = (bot, userId, wanted) =>
  expect.poll(() => textOf(bot.slack.as(userId).home())).toMatch(wanted);

async function leave(bot, user, channel) {
  bot.slack.directory.channels.get(channel).members.delete(user);
  const event = { type: "member_left_channel", user, channel };
  await bot.slack.send("events_api", { type: "event_callback", team_id: "T1", event });
}

test("Home lists what waits across agents and channels, urgent and blocking first, then what was settled", async () => {
  const bot = await startBot();
  const auditor = await withPrivateInbox(bot);
  const settled = await bot.ask({ key: "settled", title: "Ask F" });
  await bot.slack.as("U2").click(settled.card, "Decline");
  await bot.ask({ ...NOTICE, title: "Ask E" });
  await bot.ask({ key: "low", title: "Ask D", priority: "low" });
  await bot.ask({ key: "old", title: "Ask B", session: "nightly" }, auditor);
  await auditor.delete("/v1/sessions/nightly");
  await bot.ask({ key: "new", title: "Ask C" });
  await bot.ask({ key: "urgent", title: "Ask A", priority: "urgent" });

  const home = await homeOf(bot, "U1");
  expect(home.match(/(?<=Ask )[A-F]|Settled lately/g).join()).toBe("A,B,C,D,E,Settled lately,F");
  expect(home).toContain("Waiting for you (5)");
  expect(home).toMatch(/Ask B[^]*auditor.*just now.*nightly \(ended\)/);
});

test("what a person may not answer, or has voted on, does not wait for them", async () => {
  const bot = await startBot();
  await bot.ask({ key: "a", title: "For the group", responders: ["S1"] });
  await bot.ask({ key: "b", title: "For the operator", responders: ["U3"] });
  await bot.ask({ key: "c", title: "Their own request", requester: "U1" });
  const { card } = await bot.ask({ key: "d", title: "Half approved", quorum: 2 });
  await bot.slack.as("U1").click(card, "Approve");
  expect(await homeOf(bot, "U1")).toMatch(/\(1\)[^]*For the group/);
  expect(await homeOf(bot, "U3")).toMatch(/\(3\)[^]*For the operator[^]*Their own[^]*Half approved/);
  expect(await homeOf(bot, "UGUEST")).toContain("Nothing is waiting");
});

test("an item that names hundreds of people waits for each of them, and for nobody else", async () => {
  const bot = await startBot();
  const others = Array.from({ length: 400 }, (_, at) => `U${random(12, `${at}`).toUpperCase()}`);
  await bot.ask({ responders: ["U1", ...others] });
  expect(await homeOf(bot, "U1")).toContain("Deploy api");
  expect(await homeOf(bot, "U2")).not.toContain("Deploy api");
});

test("items are answered and undone in place", async () => {
  const bot = await startBot({ rules: { undoSeconds: 60 } });
  const approval = await bot.ask();
  const pick = await bot.ask({ ...choice(["Blue", "Red"], { multiple: true }), key: "pick" });
  const text = await bot.ask({ ...TEXT, key: "text" });
  const person = bot.slack.as("U1");

  await person.click(await person.openHome(), "Approve");
  await homeShows(bot, "U1", /\(2\)[^]*Settled lately[^]*Approved.*from Home/);
  await person.click(person.home(), "Undo");
  await homeShows(bot, "U1", /\(3\)/);
  await person.select(person.home(), ["2. Red"]);
  await person.click(person.home(), "Submit");
  await homeShows(bot, "U1", /\(2\)/);
  await person.open(person.home(), "Reply");
  await person.submit("Tomorrow");
  await homeShows(bot, "U1", /\(1\)/);

  await bot.advance(60);
  expect(await statusOf(bot, approval.item)).toBe("open");
  expect((await bot.read(pick.item)).answer.choices).toEqual(["Red"]);
  expect((await bot.read(text.item)).answer.note).toBe("Tomorrow");
});

test("Home never shows an item from a conversation that the person is not in, or has left", async () => {
  const bot = await startBot();
  const auditor = await withPrivateInbox(bot);
  const { item } = await bot.ask({ title: "Confidential ask" }, auditor);
  const settled = await bot.ask({ key: "settled", title: "Confidential outcome" }, auditor);
  await bot.slack.as("U1").click(settled.card, "Approve");
  expect(await homeOf(bot, "U2")).not.toMatch(/Confidential|\(\d\)/);

  const home = await bot.slack.as("U1").openHome();
  await leave(bot, "U1", "C2");
  await bot.slack.as("U1").click(home, "Approve");
  await modalShows(bot, "U1", /not yours to see/);
  await homeShows(bot, "U1", /^(?![^]*Confidential)/);
  expect((await auditor.get(`/v1/items/${item.id}`)).body.status).toBe("open");
});

test("after an inbox moves, cards in its former conversation are neither shown nor counted to outsiders of it", async () => {
  const bot = await startBot();
  const auditor = await withPrivateInbox(bot);
  await Promise.all(
    Array.from({ length: 16 }, (_, at) => bot.ask({ key: `k${at}`, title: "Confidential" }, auditor)),
  );
  await bot.admin.patch("/v1/admin/inboxes/private", { channel: "C1" });
  await bot.ask({ title: "In the open" }, auditor);

  const home = await homeOf(bot, "U2");
  expect(home).toMatch(/Waiting for you \(1\)[^]*In the open/);
  expect(home).not.toContain("Confidential");
  expect(await homeOf(bot, "U1")).toMatch(/\(17\)[^]*2 more are waiting/);
});

test("a conversation or a group whose members Slack will not give is left out, and Home says so", async () => {
  const bot = await startBot();
  await bot.ask({ title: "Unconfirmed channel" }, await withPrivateInbox(bot));
  bot.slack.faults.httpError("usergroups.users.list");
  bot.slack.faults.httpError("conversations.members", { matching: ({ channel }) => channel === "C2" });
  await bot.ask({ key: "group", title: "Unconfirmed group", responders: ["S1"] });
  await bot.ask();
  const home = await homeOf(bot, "U1");
  expect(home).toMatch(/\(1\)[^]*items may be missing[^]*Deploy api/);
  expect(home).not.toContain("Unconfirmed");
});

test("when Slack cannot say who the person is, their last Home does not stay up", async () => {
  const bot = await startBot();
  await bot.ask();
  await homeOf(bot, "U1");
  await bot.restart();
  bot.slack.faults.httpError("users.info");
  const home = await homeOf(bot, "U1");
  expect(home).toContain("items may be missing");
  expect(home).not.toMatch(/Deploy|Nothing is waiting/);
});

test("a list that Slack refuses is drawn more simply, and can still be answered", async () => {
  const bot = await startBot();
  const { item } = await bot.ask({ blocks: [{ type: "markdown", text: "All **214** tests pass." }] });
  const matching = (args) => JSON.stringify(args).includes("rich_text");
  const faults = ["views.publish", "response_url"].map((method) =>
    bot.slack.faults.slackError(method, "invalid_blocks", { matching }),
  );
  expect(await homeOf(bot, "U1")).toContain("All 214 tests pass.");
  const list = await listOf(bot, "U1");
  expect(textOf(list)).toContain("All 214 tests pass.");
  expect(faults.map(({ hits }) => hits)).toEqual([1, 1]);
  await bot.slack.as("U1").click(list, "Approve");
  expect(await statusOf(bot, item)).toBe("answered");
});

test("/askwire lists this conversation alone, privately, and /askwire help explains", async () => {
  const bot = await startBot();
  await bot.ask({ title: "Elsewhere" }, await withPrivateInbox(bot));
  await bot.ask();
  const list = await listOf(bot, "U1");
  expect(textOf(list)).toMatch(/Waiting for you here \(1\)[^]*Deploy api/);
  expect(labelsOf(list)).toContain("Approve");
  expect(bot.slack.messages()).toHaveLength(1);

  await bot.slack.as("U1").command("/askwire help");
  await bot.tells("U1", /\/askwire token[^]*decline: use staging/);
});

test("an inbox can be a DM, which only that person sees", async () => {
  const bot = await startBot({ rules: { channel: "U2" } });
  const { item, card } = await bot.ask();
  expect(card.channel).toBe("DU2");
  expect(await homeOf(bot, "U1")).not.toContain("Deploy api");
  expect(await homeOf(bot, "U2")).toContain("Deploy api");
  expect(textOf(await listOf(bot, "U2", "DU2"))).toContain("Deploy api");
  expect(textOf(await listOf(bot, "U2", "C1"))).not.toContain("Deploy api");

  await bot.slack.as("U2").reply(card, "approve");
  expect(await statusOf(bot, item)).toBe("answered");
});
