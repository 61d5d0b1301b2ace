import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { eventsOf, statusOf } from "./support.ts";

const LIST = "/v1/inboxes/default/items";
const answer = (client, { id }, fields = {}) =>
  client.post(`/v1/items/${id}/answer`, { revision: 1, clientKey: "first", reply: "approved", ...fields });

test("a token reads, answers and undoes as its person, and card and audit say so", async () => {
  const bot = await startBot({ rules: { undoSeconds: 60 } });
  const client = await bot.tokenOf("U2");
  const { item, card } = await bot.ask({ metadata: { run: 7 } });
  const { items, cursor } = (await client.get(LIST)).body;
  expect(items).toMatchObject([{ id: item.id, status: "open" }]);
  expect(items[0]).not.toHaveProperty("metadata");
  expect((await client.get(`/v1/items/${item.id}/view`)).body).toEqual(items[0]);

  const waiting = client.get(`${LIST}?cursor=${cursor}&wait=30`);
  expect((await answer(client, item)).body).toMatchObject({ taken: true, item: { status: "answered" } });
  expect((await waiting).body.items[0]).toHaveProperty("heldUntil");
  await bot.shows(card, /Approved\*? by @U2 by token/);
  expect(await statusOf(bot, item)).toBe("open");

  expect((await client.post(`/v1/items/${item.id}/undo`)).body.status).toBe("open");
  expect((await answer(client, item)).body).toMatchObject({ taken: false, item: { status: "open" } });
  await answer(client, item, { clientKey: "second", reply: "declined" });
  await bot.advance(60);
  expect((await bot.read(item)).answer.reply).toBe("declined");
  expect(await client.post(`/v1/items/${item.id}/undo`)).toMatchObject({
    status: 409,
    body: { code: "too_late" },
  });
  expect((await eventsOf(bot, item, "item.answered")).map(({ via }) => via)).toEqual(["token", "token"]);
});

test("an answer to a revision that no longer stands is not taken, and one that does not fit is refused", async () => {
  const bot = await startBot();
  const client = await bot.tokenOf("U2");
  await bot.ask();
  const { item } = await bot.ask({ title: "Deploy api 4.3?" });
  expect((await answer(client, item)).body).toMatchObject({ taken: false, item: { revision: 2 } });
  expect((await answer(client, item, { revision: 2, reply: "done" })).body.code).toBe("invalid_reply");
  expect(await statusOf(bot, item)).toBe("open");
});

test("a token reaches no conversation that its person is not in", async () => {
  const bot = await startBot();
  const client = await bot.tokenOf("U2");
  bot.slack.directory.addChannel({ id: "C2", private: true, members: ["U1"] });
  for (const channel of ["C2", "U1"]) {
    await bot.admin.patch("/v1/admin/inboxes/default", { channel });
    const { item } = await bot.ask({ key: channel.toLowerCase() });
    const reads = [await client.get(LIST), await client.get(`/v1/items/${item.id}/view`)];
    expect(await eventsOf(bot, item, "answer.refused")).toEqual([]);
    const answers = [...reads, await answer(client, item), await client.post(`/v1/items/${item.id}/undo`)];
    expect(answers.map(({ status }) => status)).toEqual([404, 404, 404, 404]);
  }
});

test("a deactivated person's token reads nothing, not even their DM", async () => {
  const bot = await startBot({ rules: { channel: "U2" } });
  const client = await bot.tokenOf("U2");
  const { item } = await bot.ask();
  const statuses = () =>
    Promise.all([LIST, `/v1/items/${item.id}/view`].map(async (path) => (await client.get(path)).status));
  expect(await statuses()).toEqual([200, 200]);
  bot.slack.directory.users.get("U2").kind = "deactivated";
  await bot.restart();
  expect(await statuses()).toEqual([404, 404]);
});

test("a token ends when it is replaced, or revoked by its person or an admin, and is stored nowhere", async () => {
  const bot = await startBot();
  const [replaced, own, others] = [await bot.tokenOf("U1"), await bot.tokenOf("U1"), await bot.tokenOf("U2")];
  const statuses = () =>
    Promise.all([replaced, own, others].map(async (each) => (await each.get(LIST)).status));
  expect(await statuses()).toEqual([401, 200, 200]);
  const kept = [
    await bot.sql`select * from people`,
    await bot.sql`select * from audit`,
    bot.logs,
    bot.slack.messages(),
  ];
  expect(JSON.stringify(kept)).not.toContain(own.token);

  await bot.slack.as("U1").command("/askwire token revoke");
  await bot.admin.delete("/v1/admin/people/U2");
  expect(await statuses()).toEqual([401, 401, 401]);
});

test("neither an agent's token nor the admin's can answer", async () => {
  const bot = await startBot();
  const { item } = await bot.ask();
  for (const client of [bot.agent, bot.admin]) expect((await answer(client, item)).status).toBe(403);
});
