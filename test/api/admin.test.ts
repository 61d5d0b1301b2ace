import { expect, test } from "vitest";
import { DEFAULT_RULES } from "../../src/wire/inbox.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { approved, audited, everyRow, later, park, problem } from "../support/moves.ts";
import { startReceiver, status } from "../support/receiver.ts";

const OPS = "/v1/admin/inboxes/ops";
const DEPLOYER = "/v1/admin/agents/deployer";

test("PUT replaces all of an inbox's rules, PATCH changes those it names, and null resets one", async () => {
  const { admin } = await startBot();
  const plain = { name: "ops", channel: "C1", ...DEFAULT_RULES };
  await admin.put(OPS, { channel: "C1", maxOpen: 5, undoSeconds: 30 });
  expect((await admin.patch(OPS, { maxOpen: null, retrySeconds: 60 })).body).toEqual({
    ...plain,
    undoSeconds: 30,
    retrySeconds: 60,
  });
  await admin.put(OPS, { channel: "C1" });
  expect((await admin.get(OPS)).body).toEqual(plain);
  expect((await admin.get("/v1/admin/inboxes")).body.inboxes).toMatchObject([{ name: "default" }, plain]);
});

test("a bad admin request names its cause and changes nothing", async () => {
  const bot = await startBot();
  const { admin } = bot;
  const before = await everyRow(bot);
  const invalid = (detail) => problem(400, "invalid_request", detail);
  for (const [request, refusal] of [
    [admin.put(OPS, {}), invalid(/channel: is required/)],
    [admin.put(OPS, { channel: "#ops" }), invalid(/channel id/)],
    [admin.put(OPS, { channel: "C1", responders: [] }), invalid(/responders/)],
    [admin.put(OPS, { channel: "C1", undoSeconds: 301 }), invalid(/undoSeconds/)],
    [admin.put("/v1/admin/inboxes/Ops", { channel: "C1" }), invalid(/lower-case/)],
    [admin.patch("/v1/admin/inboxes/default", { channel: null }), invalid(/channel/)],
    [admin.post("/v1/admin/agents", { name: "new", inboxes: ["ops"] }), invalid(/no inbox named "ops"/)],
    [admin.patch(DEPLOYER, { inboxes: ["ops"] }), invalid(/no inbox named "ops"/)],
    [admin.post("/v1/admin/agents", { name: "deployer" }), problem(409, "already_exists")],
    [admin.patch(OPS, {}), problem(404, "not_found")],
    [admin.delete(OPS), problem(404, "not_found")],
    [admin.post("/v1/admin/agents/nobody/rotate"), problem(404, "not_found")],
  ]) {
    expect(await request).toMatchObject(refusal);
  }
  expect(await everyRow(bot)).toEqual(before);
});

test("deleting an inbox removes all that it held, ends its waits, and leaves its cards harmless", async () => {
  const bot = await startBot({ rules: { maxOpen: 1 } });
  await approved(bot, { key: "answered", eventId: "e1" });
  const { item, card } = await bot.ask();
  const wait = await park(bot.agent, `/v1/items/${item.id}?wait=55`);
  expect((await bot.admin.delete("/v1/admin/inboxes/default")).status).toBe(204);

  expect(await wait.answer).toMatchObject(problem(404, "not_found"));
  const rows = await everyRow(bot);
  expect(rows).toMatchObject({ items: [], cards: [], receipts: [] });
  expect(rows.deliveries.map(({ type }) => type)).toEqual(["item.failed", "item.failed"]);
  expect(JSON.stringify(rows)).not.toContain(APPROVAL.title);
  await bot.slack.as("U1").click(card, "Approve");
  await bot.tells("U1", /no longer exists/);

  await bot.admin.put("/v1/admin/inboxes/default", { channel: "C1", maxOpen: 1 });
  expect((await bot.agent.post("/v1/items", APPROVAL)).status).toBe(404);
  await bot.admin.patch(DEPLOYER, { inboxes: ["default"] });
  expect((await bot.agent.post("/v1/items", APPROVAL)).status).toBe(201);
});

test("deleting an agent ends its waits and closes its items, and a namesake inherits nothing", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  const wait = await park(bot.agent, "/v1/deliveries?wait=55");
  await bot.admin.delete(DEPLOYER);

  expect(await wait.answer).toMatchObject(problem(401, "unauthorized"));
  expect((await bot.agent.get("/v1/items")).status).toBe(401);
  await bot.shows(card, /Closed[^]*removed/);
  const namesake = await bot.addAgent({ name: "deployer" });
  expect((await namesake.get(`/v1/items/${item.id}`)).status).toBe(404);
});

test("a deleted agent's session webhook gets nothing more", async () => {
  const bot = await startBot();
  const receiver = await startReceiver(status(500, { "retry-after": "60" }));
  const leaving = await bot.addAgent({ name: "leaving" });
  await leaving.put("/v1/sessions/default", { webhookUrl: receiver.url });
  const { item } = await approved(bot, {}, leaving);
  await audited(bot, item, "delivery.failed");

  receiver.answer = status(200);
  await bot.admin.delete("/v1/admin/agents/leaving");
  await later(bot, 120);
  await expect.poll(() => bot.sql`select from deliveries where due_at is not null`).toHaveLength(0);
  expect(receiver.received).toHaveLength(1);
});

test("an agent that is taken out of an inbox can neither revise nor comment there", async () => {
  const bot = await startBot();
  const { item } = await bot.ask();
  await bot.admin.put(OPS, { channel: "U1" });
  await bot.admin.patch(DEPLOYER, { inboxes: ["ops"] });
  expect((await bot.agent.post("/v1/items", { ...APPROVAL, title: "Revised" })).status).toBe(404);
  expect((await bot.agent.post(`/v1/items/${item.id}/comments`, { text: "Still here" })).status).toBe(404);
});

test("a rotated token works until its overlap ends, and with no overlap its waits end at once", async () => {
  const bot = await startBot();
  const rotate = async (body?) => bot.as((await bot.admin.post(`${DEPLOYER}/rotate`, body)).body.token);
  const works = async (client) => (await client.get("/v1/sessions")).status === 200;
  const second = await rotate();
  expect([await works(bot.agent), await works(second)]).toEqual([true, true]);
  await later(bot, 3600);
  expect([await works(bot.agent), await works(second)]).toEqual([false, true]);

  const wait = await park(second, "/v1/deliveries?wait=55");
  const third = await rotate({ overlapSeconds: 0 });
  expect((await wait.answer).status).toBe(401);
  expect([await works(second), await works(third)]).toEqual([false, true]);
});

test("a rotation with no overlap removes the webhooks that the old token set", async () => {
  const bot = await startBot();
  const receiver = await startReceiver();
  await bot.agent.put("/v1/sessions/default", { webhookUrl: receiver.url });
  const { card } = await bot.ask();
  await bot.admin.post(`${DEPLOYER}/rotate`, { overlapSeconds: 0 });
  await bot.slack.as("U1").click(card, "Approve");
  await bot.shows(card, /Ready for/);
  expect(receiver.received).toEqual([]);
});

test("a webhook given to an agent later gets the mail that was waiting", async () => {
  const bot = await startBot();
  const receiver = await startReceiver();
  await approved(bot);
  await bot.admin.patch(DEPLOYER, { webhookUrl: receiver.url });
  expect((await receiver.request()).body.type).toBe("item.answered");
});

test("no token is logged, listed or stored, even when it is sent in the wrong place", async () => {
  const bot = await startBot();
  const person = await bot.tokenOf("U1");
  const { body: rotated } = await bot.admin.post(`${DEPLOYER}/rotate`);
  await approved(bot);
  const tokens = [bot.agent, person, bot.admin, rotated].map(({ token }) => token);
  for (const token of tokens) {
    await bot.as(token).get(`/v1/items/${token}?token=${token}`);
    await bot.as(token).post(`/${token}`, `{${token}`);
    await bot.as(`${token}x`).get("/v1/items");
  }

  expect(tokens.slice(0, 2)).toEqual([
    expect.stringMatching(/^awa_.{43}$/),
    expect.stringMatching(/^awp_.{43}$/),
  ]);
  const listed = await Promise.all(
    ["agents", "people", "audit"].map((path) => bot.admin.get(`/v1/admin/${path}`)),
  );
  const shown = JSON.stringify([bot.logs, listed.map(({ body }) => body)]);
  const stored = JSON.stringify(await everyRow(bot));
  for (const secret of [...tokens, bot.slack.botToken, bot.slack.appToken])
    expect(shown + stored).not.toContain(secret);
  expect(shown).not.toContain(rotated.webhookSecret);
});
