import { expect, test } from "vitest";
import { deliveryList } from "../../src/wire/delivery.ts";
import { itemList } from "../../src/wire/item.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { httpClient } from "../support/http.ts";
import { approved, park, problem } from "../support/moves.ts";

const list = async (bot, query = "") => (await bot.agent.get(`/v1/items${query}`)).body;
const close = (bot, { id }) => bot.agent.post(`/v1/items/${id}/close`, { reason: "Moot" });

test("the cursor moves with every change that the agent can see, and with nothing else", async () => {
  const bot = await startBot({ rules: { undoSeconds: 60 } });
  const other = await bot.addAgent({ name: "other" });
  const person = bot.slack.as("U1");
  let before = await list(bot);
  const after = async (change, moves) => {
    await change;
    const now = itemList.parse(await list(bot));
    const moved = {
      cursor: now.cursor !== before.cursor,
      items: JSON.stringify(now.items) !== JSON.stringify(before.items),
    };
    expect(moved).toEqual({ cursor: moves, items: moves });
    before = now;
  };

  const gate = bot.slack.faults.gate("chat.postMessage");
  const { body: item } = await bot.agent.post("/v1/items", APPROVAL);
  await after(gate.reached, true);
  gate.release();
  await after(bot.cardOf(item), true);
  await after(bot.agent.post("/v1/items", APPROVAL), false);
  await after(bot.ask({}, other), false);
  await after(bot.ask({ session: "elsewhere" }), false);
  await after(bot.agent.put("/v1/sessions/default", { label: "Release" }), false);
  await after(bot.agent.post(`/v1/items/${item.id}/comments`, { text: "Ready" }), true);
  await after(person.click(await bot.cardOf(item), "Approve"), false);
  await after(person.click(await bot.cardOf(item), "Undo"), false);
  await after(person.click(await bot.cardOf(item), "Decline"), false);
  await after(person.click(await bot.cardOf(item), "Send now"), true);
  await after(bot.mail(), false);
  await after(bot.read(item), false);
  await after(bot.ask(), true);
  await after(close(bot, item), true);
});

test("a list pages through more than 1,000 open items, then gives the latest 200 settled", async () => {
  const bot = await startBot();
  await close(bot, (await bot.ask({ key: "settled" })).item);
  await bot.ask({ key: "open" });
  // Copies stand in for 1,300 posts and their cards.
  await bot.sql`
    insert into items select (json_populate_record(i, json_build_object(
      'id', i.id || n, 'key', i.key || n, 'updated_at', i.updated_at + n))).*
    from items i, generate_series(1, case when i.key = 'open' then 1049 else 250 end) n`;

  const first = await list(bot);
  const second = await list(bot, `?page=${first.nextPage}`);
  expect([first.items.length, second.items.length, second.nextPage]).toEqual([1000, 250, undefined]);
  const keys = [...first.items, ...second.items].map(({ key }) => key);
  expect(new Set(keys.filter((key) => key.startsWith("open"))).size).toBe(1050);
  expect([keys[1050], keys.at(-1)]).toEqual(["settled250", "settled51"]);
});

test("a list holds one session, all of them, or one key, and only this agent's", async () => {
  const bot = await startBot();
  const other = await bot.addAgent({ name: "other" });
  await bot.ask({ key: "a" });
  await bot.ask({ key: "b", session: "night / run?" });
  await bot.ask({ key: "c" }, other);
  const keys = async (query) => (await list(bot, query)).items.map(({ key }) => key);
  expect(await keys("")).toEqual(["a"]);
  expect(await keys(`?session=${encodeURIComponent("night / run?")}`)).toEqual(["b"]);
  expect(await keys("?session=*")).toEqual(["a", "b"]);
  expect(await keys("?session=*&key=b")).toEqual(["b"]);
});

test("a list of open items shows no answer, held or released, and so ends no Undo", async () => {
  const bot = await startBot({ rules: { undoSeconds: 60 } });
  const person = bot.slack.as("U1");
  const { item, card } = await bot.ask({ metadata: { run: 7 } });
  const open = await list(bot, "?status=open");
  expect(open.items).toEqual((await list(bot)).items);
  await close(bot, (await bot.ask({ key: "settled" })).item);
  await person.click(card, "Approve");
  expect(await list(bot, "?status=open")).toEqual(open);

  const wait = await park(bot.agent, `/v1/items?status=open&wait=50&cursor=${open.cursor}`);
  await person.click(await bot.cardOf(item), "Send now");
  expect((await wait.answer).body.items).toEqual([]);
  await person.click(await bot.cardOf(item), "Undo");
  expect((await bot.read(item)).status).toBe("open");
});

test("an item that is answered while the open ones are being listed is left out", async () => {
  const bot = await startBot();
  const { item } = await approved(bot);
  // As the listing would have found it a moment earlier.
  await bot.sql`update items set phase = 'open'`;
  expect((await list(bot, "?status=open")).items).toEqual([]);
  expect((await bot.audit(item)).at(-1).type).toBe("item.answered");
});

test("another agent's item and delivery do not exist, and asking for them shows nobody the answer", async () => {
  const bot = await startBot();
  const other = await bot.addAgent({ name: "other" });
  const { item } = await approved(bot);
  const [{ id }] = await bot.sql`select id from deliveries`;
  for (const request of [
    other.get(`/v1/items/${item.id}?wait=30`),
    other.post(`/v1/items/${item.id}/close`, { reason: "Mine" }),
    other.post(`/v1/items/${item.id}/comments`, { text: "Mine" }),
    other.post(`/v1/deliveries/${id}/ack`),
    other.get("/v1/sessions/default"),
    other.delete("/v1/sessions/default"),
  ]) {
    expect(await request).toMatchObject(problem(404, "not_found"));
  }
  expect((await other.get("/v1/deliveries?session=*")).body.deliveries).toEqual([]);
  expect((await bot.audit(item)).at(-1).type).toBe("item.answered");
});

test("a wait on an item outlasts a comment, and ends when the item leaves its revision", async () => {
  const bot = await startBot();
  const { item } = await bot.ask();
  const wait = await park(bot.agent, `/v1/items/${item.id}?wait=50&revision=1`);
  await bot.agent.post(`/v1/items/${item.id}/comments`, { text: "Still here" });
  await bot.ask({ title: "Deploy api 4.3?" });
  expect((await wait.answer).body).toMatchObject({ revision: 2, status: "open" });
});

test("a wait that runs out answers 200 with things as they stand", async () => {
  const bot = await startBot();
  const { item } = await bot.ask();
  const { cursor } = await list(bot);
  expect(await bot.read(item, "?wait=0.05")).toMatchObject({ status: "open" });
  expect(await list(bot, `?wait=0.05&cursor=${cursor}`)).toMatchObject({ cursor, items: [{ id: item.id }] });
  expect(await bot.mail("?wait=0.05")).toEqual([]);
});

test("waits on a list and on a mailbox hear of an answer, on whichever replica they are", async () => {
  const bot = await startBot({ mode: "http" });
  const { url } = await bot.replica();
  const { item, card } = await bot.ask();
  const { cursor } = await list(bot);
  const elsewhere = httpClient(() => url, bot.agent.token);
  const waits = [
    await park(elsewhere, `/v1/items?wait=50&cursor=${cursor}`),
    await park(elsewhere, "/v1/deliveries?wait=50&session=*"),
    await park(bot.agent, `/v1/items?wait=50&cursor=${cursor}&key=${item.key}`),
  ];
  expect(waits.filter(({ done }) => done)).toEqual([]);
  await bot.slack.as("U1").click(card, "Approve");
  const answered = { items: [{ status: "answered" }] };
  expect(await Promise.all(waits.map(async ({ answer }) => (await answer).body))).toMatchObject([
    answered,
    { deliveries: [{ type: "item.answered" }] },
    answered,
  ]);
});

test("a wait whose wake-up was lost is found by the sweep", async () => {
  const bot = await startBot();
  const { item } = await bot.ask();
  const wait = await park(bot.agent, `/v1/items/${item.id}?wait=55&revision=1`);
  await bot.sql`update items set updated_at = updated_at + 1, state = jsonb_set(state::jsonb, '{revision}', '2')::json`;
  // Any change of access starts a sweep, which spares the test the five seconds to the next one.
  await bot.addAgent({ name: "other" });
  await bot.admin.delete("/v1/admin/agents/other");
  await expect.poll(() => wait.done).toBe(true);
  expect((await wait.answer).body.revision).toBe(2);
});

test("a waiter that hung up does not count as having seen the answer", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  const hangUp = new AbortController();
  await park(bot.agent, `/v1/items/${item.id}?wait=50`, { signal: hangUp.signal });
  hangUp.abort();
  await bot.agent.get("/v1/sessions");
  await bot.slack.as("U1").click(card, "Approve");
  await bot.slack.as("U1").click(await bot.shows(card, /Ready for/), "Undo");
  expect((await bot.read(item)).status).toBe("open");
});

test("a server that stops answers its waits", async () => {
  const bot = await startBot();
  const wait = await park(bot.agent, "/v1/deliveries?wait=55");
  await bot.stop();
  expect(await wait.answer).toMatchObject({ status: 200, body: { deliveries: [] } });
});

test("mail stays, oldest first, until it is acknowledged or its item is read", async () => {
  const bot = await startBot();
  const first = await approved(bot, { key: "first" });
  const second = await approved(bot, { key: "second" });
  const mail = deliveryList.parse({ deliveries: await bot.mail() }).deliveries;
  expect(mail.map(({ data }) => data.item.key)).toEqual(["first", "second"]);
  await list(bot);
  expect(await bot.mail()).toEqual(mail);

  const ack = async () => (await bot.agent.post(`/v1/deliveries/${mail[0].id}/ack`)).status;
  expect([await ack(), await ack()]).toEqual([200, 200]);
  await bot.shows(first.card, /deployer has it/);
  expect(await bot.mail()).toEqual([mail[1]]);
  await bot.read(second.item);
  expect(await bot.mail()).toEqual([]);
});

test("an answer that needs no reply is kept for reading and makes no delivery", async () => {
  const bot = await startBot();
  const { item } = await approved(bot, { needsReply: false });
  expect(await bot.mail()).toEqual([]);
  expect((await bot.read(item)).answer.reply).toBe("approved");
});

test("a session's PUT sets only what it names, and its cards show its label", async () => {
  const bot = await startBot();
  const { card } = await bot.ask({ session: "a/b" });
  const put = async (body) => (await bot.agent.put("/v1/sessions/a%2Fb", body)).body;
  await put({ label: "Night run" });
  await bot.shows(card, /Night run/);
  const failed = { name: "a/b", label: "Night run", state: "failed", error: "Out of disk" };
  expect(await put({ state: "failed", error: "Out of disk" })).toEqual(failed);
  expect((await bot.agent.get("/v1/sessions")).body).toEqual({ sessions: [failed] });
  expect(await put({ label: null })).toEqual({ name: "a/b", state: "running" });
});

test("an ended session's cards say so; their answers are kept, and a post revives it and frees them", async () => {
  const bot = await startBot();
  const { card } = await bot.ask();
  expect((await bot.agent.delete("/v1/sessions/default")).status).toBe(204);
  await bot.slack.as("U1").click(await bot.shows(card, /session.*ended/), "Approve");
  await bot.shows(card, /answer is kept/);

  const wait = await park(bot.agent, "/v1/deliveries?wait=50");
  expect(wait.done).toBe(false);
  await bot.ask({ key: "back" });
  expect((await wait.answer).body.deliveries).toMatchObject([{ data: { item: { key: "deploy" } } }]);
});
