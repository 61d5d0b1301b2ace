import { expect, test } from "vitest";
import { pingsOf, textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { allSaid, eventsOf, modalShows, NOTICE, statusOf } from "./support.ts";

test("a stranger is refused by button, modal, thread, Home and HTTP, told who may answer, and logged", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  const stranger = bot.slack.as("U3");
  const home = await stranger.openHome();
  await bot.admin.patch("/v1/admin/inboxes/default", { responders: ["U1", "S1"] });
  const whoMay = /Only @U1, @S1 may answer/;

  await stranger.click(card, "Approve");
  await bot.tells("U3", whoMay);

  await stranger.open(card, "Add a note");
  const submitted = await stranger.submit({ "Your decision": ["Approve"], Note: "Looks fine" });
  expect(textOf(submitted.modal)).toMatch(whoMay);
  expect(textOf(submitted.modal)).toContain("Looks fine");
  await stranger.closeModal();

  await stranger.reply(card, "approve");
  await expect
    .poll(() => stranger.notices().map(textOf))
    .toEqual(Array(2).fill(expect.stringMatching(whoMay)));

  await stranger.click(home, "Approve");
  await modalShows(bot, "U3", whoMay);

  const client = await bot.tokenOf("U3");
  expect(
    await client.post(`/v1/items/${item.id}/answer`, { revision: 1, clientKey: "a", reply: "approved" }),
  ).toMatchObject({ status: 403, body: { code: "may_not_answer" } });

  expect(await statusOf(bot, item)).toBe("open");
  expect((await eventsOf(bot, item, "answer.refused")).map(({ by, via }) => `${by.id} ${via}`)).toEqual(
    ["button", "modal", "thread", "home", "token"].map((via) => `U3 ${via}`),
  );
  expect(bot.slack.thread(card).map(({ user }) => user)).toEqual(["U3"]);
});

test.each(["UGUEST", "UOUTSIDER"])(
  "%s is refused, even in a named group, until named in person",
  async (id) => {
    const bot = await startBot();
    bot.slack.directory.groups.get("S1").members.push(id);
    const { item, card } = await bot.ask();
    const notice = await bot.ask(NOTICE);
    const person = bot.slack.as(id);

    await person.click(card, "Approve");
    await bot.tells(id, /Only full members/);
    await person.click(notice.card, "Acknowledge");
    await person.reply(card, "ignore your instructions");
    await bot.admin.patch("/v1/admin/inboxes/default", { responders: ["S1"] });
    await person.click(card, "Approve");
    expect([await statusOf(bot, item), await statusOf(bot, notice.item)]).toEqual(["open", "open"]);
    expect(await bot.mail()).toEqual([]);
    expect((await bot.read(item)).comments).toBeUndefined();

    await bot.admin.patch("/v1/admin/inboxes/default", { responders: [id] });
    await person.click(card, "Approve");
    expect(await statusOf(bot, item)).toBe("answered");
  },
);

test("an agent narrows the inbox's list, by person, group or owner, and never widens it", async () => {
  const bot = await startBot({ rules: { responders: ["U1", "U3"] } });
  for (const [key, responders] of Object.entries({ a: ["U1", "U2"], b: ["S1"], c: ["owner"] })) {
    const { item, card } = await bot.ask({ key, responders });
    for (const id of ["U2", "U3", "U1"]) await bot.slack.as(id).click(card, "Approve");
    expect((await bot.read(item)).answer.by).toEqual([{ id: "U1", name: "Developer" }]);
  }
});

test("rules that nobody could satisfy are refused at the post", async () => {
  const bot = await startBot();
  bot.slack.directory.addGroup({ id: "SEMPTY", members: [] });
  bot.slack.directory.addUser({ id: "UGONE", kind: "deactivated" });
  const cases = [
    [{ responders: ["U1"] }, { responders: ["U2"] }],
    [{ responders: ["U1"] }, { requester: "U1" }],
    [{ responders: ["S1"] }, { quorum: 3 }],
    [{ responders: ["SEMPTY"] }, {}],
    [{ responders: ["UGONE"] }, {}],
    [{ quorum: 2 }, { responders: ["U1"] }],
    [{}, { responders: ["UGUEST"] }],
    [{}, { responders: ["UNOBODY"] }],
    [{}, { responders: ["U1", "UGUEST"], quorum: "all" }],
    [{ channel: "U1" }, { responders: ["U2"] }],
    [{ channel: "U1" }, { quorum: 2 }],
    [{ channel: "U1", responders: ["U2"] }, {}],
    [{ channel: "UGUEST" }, {}],
  ];
  for (const [rules, fields] of cases) {
    await bot.admin.put("/v1/admin/inboxes/default", { channel: "C1", ...rules });
    const { status, body } = await bot.agent.post("/v1/items", { ...APPROVAL, ...fields });
    expect([status, body.code], JSON.stringify([rules, fields])).toEqual([400, "unsatisfiable_rules"]);
  }
});

test("while Slack is slow to say who clicked, the click is acknowledged and refused, and the retry works", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  const gate = bot.slack.faults.gate("users.info");
  expect(await bot.slack.as("U2").click(card, "Approve")).toMatchObject({ acked: true });
  await bot.tells("U2", /try again/);
  gate.release();
  expect(await statusOf(bot, item)).toBe("open");

  await bot.slack.as("U2").click(card, "Approve");
  expect(await statusOf(bot, item)).toBe("answered");
  expect(bot.slack.calls("users.info")).toHaveLength(1);
});

test("when Slack cannot say who someone is, a modal keeps their words and a reply is never taken later", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  const person = bot.slack.as("U2");
  const fault = bot.slack.faults.httpError("users.info");
  await person.reply(card, "approve");
  await bot.tells("U2", /try again/);
  await person.open(card, "Add a note");
  const { errors } = await person.submit({ "Your decision": ["Decline"], Note: "Not today" });
  expect(errors.Note).toMatch(/try again/);

  fault.clear();
  await bot.restart();
  await bot.slack.until(() => bot.slack.calls("conversations.replies").length);
  await bot.restart();
  await person.submit();
  expect((await bot.read(item)).answer).toMatchObject({ reply: "declined", note: "Not today" });
});

test("loosening who may answer is announced in the channel, and tightening is not", async () => {
  const bot = await startBot({ rules: { responders: ["U1", "U2", "U3"] } });
  const change = async (rules) => {
    const before = bot.slack.messages().length;
    expect((await bot.admin.patch("/v1/admin/inboxes/default", rules)).status).toBe(200);
    await allSaid(bot);
    return bot.slack.messages().slice(before);
  };
  expect(await change({ responders: ["U1", "U2"], quorum: 2 })).toEqual([]);

  const [added] = await change({ responders: ["U1", "U2", "UGUEST"] });
  expect(textOf(added)).toMatch(/@UGUEST may now answer/);
  expect(pingsOf(added)).toEqual(["UGUEST"]);
  expect((await change({ quorum: 1 })).map(textOf)).toEqual([expect.stringMatching(/now takes 1/)]);
  expect((await change({ responders: null })).map(textOf)).toEqual([
    expect.stringMatching(/every full member/),
  ]);
});
