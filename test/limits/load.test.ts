import { expect, test } from "vitest";
import { Load, MOST_OVERDUE, TURNS } from "../../src/api/load.ts";
import { MAX } from "../../src/wire/bounds.ts";
import { Refusal } from "../../src/wire/refusals.ts";
import { overHttp } from "../agents/mcp-client.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { requestOf } from "../support/line.js";
import { problem } from "../support/moves.ts";
import { lowerBound, startWatched, statusOf, times, whileStalled } from "./support.ts";

const posts = (token, count) =>
  times(count, (n) => requestOf("POST /v1/items", token, { ...APPROVAL, session: `s${n}` }));

test("while commits are stalled a token's posts stop at their bound, and another agent's goes ahead of most", async () => {
  const { bot, line, arrive } = await startWatched();
  const other = await bot.addAgent({ name: "other" });
  const { answers } = await whileStalled(bot, async () => {
    const flood = await arrive(posts(bot.agent.token, MAX.requestsPerToken), line());
    const headers = { authorization: `bearer   ${bot.agent.token}` };
    const refused = await bot.agent.post("/v1/items", APPROVAL, { headers });
    expect(refused).toMatchObject(problem(429, "rate_limited", /1000 requests/));
    expect(refused.headers.get("retry-after")).toBe("1");
    return { answers: [...flood.answers, ...(await arrive(posts(other.token, 1))).answers] };
  });
  expect(new Set(await Promise.all(answers.map(statusOf)))).toEqual(new Set([201]));

  const order = await bot.sql`select a.name from audit e join items i on i.id = e.item_id
    join agents a on a.id = i.agent_id order by e.id`;
  expect(order).toHaveLength(MAX.requestsPerToken + 1);
  expect(order.findIndex(({ name }) => name === "other")).toBeLessThan(3 * (TURNS + MOST_OVERDUE));
});

/** Sends posts that cannot commit yet, and hangs up on them. */
async function abandonPosts({ bot, requests, line, arrive }, count, meanwhile = async () => {}) {
  await bot.agent.get("/v1/sessions");
  await whileStalled(bot, async () => {
    (await arrive(posts(bot.agent.token, count), line())).hangUp();
    await expect.poll(() => requests.at(-1).socket.closed).toBe(true);
    await meanwhile();
  });
  await expect.poll(() => statusOf(bot.agent.get("/v1/sessions"))).toBe(200);
}

test("posts whose caller hung up are dropped if they had not begun", async () => {
  const watched = await startWatched();
  await abandonPosts(watched, 300);
  await watched.bot.stop();
  expect((await watched.bot.sql`select from items`).length).toBeLessThanOrEqual(TURNS + MOST_OVERDUE);
});

test("posts whose caller hung up count until they end if they had begun", async () => {
  lowerBound("requestsPerToken", TURNS);
  const watched = await startWatched();
  await abandonPosts(watched, TURNS, async () => {
    expect(await statusOf(watched.bot.agent.get("/v1/sessions"))).toBe(429);
  });
});

test("busy tokens may fill half of the server, unproven ones a quarter more, and modest ones the rest", async () => {
  const load = new Load();
  const admit = (count, tokenOf) =>
    times(count, (n) => load.admit(tokenOf(n))).filter((each) => !(each instanceof Refusal));
  for (let n = 0; n < MAX.requestsInAll; n++) {
    const ticket = load.admit(`modest ${n}`);
    await ticket.inTurn(async () => ticket.close());
  }
  const busy = admit(MAX.requestsInAll, (n) => `busy ${n % 5}`);
  const madeUp = admit(MAX.requestsInAll, (n) => `made up ${n}`);
  const modest = admit(MAX.requestsInAll, (n) => `modest ${n}`);
  expect([busy, madeUp, modest].map(({ length }) => length / MAX.requestsInAll)).toEqual([0.5, 0.25, 0.25]);

  const reserved = (tickets) =>
    tickets.filter((ticket) => !ticket.reserve(MAX.bodyBytes)).length * MAX.bodyBytes;
  expect([reserved(busy), reserved(modest)]).toEqual([MAX.bytesInAll / 2, MAX.bytesInAll / 2]);
  for (const ticket of [...busy, ...madeUp, ...modest]) ticket.close();
  expect([load.requests.total, load.bytes.total]).toEqual([0, 0]);
});

test("a token that is past its bytes with unread answers is refused until they have left", () => {
  const load = new Load();
  const unread = load.admit("token");
  expect(unread.keepsAnswer(MAX.bytesPerToken + 1)).toBe(true);
  expect(load.admit("token")).toMatchObject({ code: "rate_limited" });
  unread.close();
  expect(load.admit("token")).not.toBeInstanceOf(Refusal);
});

test("a page is not read while its token has no room for it, and its room is given back", async () => {
  const bot = await startBot();
  await bot.ask();
  await bot.sql`update items set content_bytes = ${MAX.bytesPerToken}`;
  expect(await bot.agent.get("/v1/items")).toMatchObject(problem(429, "rate_limited", /bytes/));
  await bot.sql`update items set content_bytes = ${MAX.bytesPerToken * 0.75}`;
  for (let round = 0; round < 6; round++) expect(await statusOf(bot.agent.get("/v1/items"))).toBe(200);
});

test("read_inbox gives up on a session that is more than its token may hold, and still reads by key", async () => {
  const { bot, arrive } = await startWatched();
  await bot.ask({ key: "small" });
  await bot.ask({
    key: "large",
    blocks: times(MAX.blocks, () => ({ type: "code", text: "😀".repeat(MAX.blockText) })),
  });
  // This leaves room to read the page, and none to keep it as well.
  await bot.sql`update items set content_bytes = 100`;
  const unfinished = (bytes) => requestOf("POST /v1/files", bot.agent.token, Buffer.alloc(bytes)).slice(0, 1);
  await arrive(times(8, () => unfinished(MAX.bytesPerToken / 8 - 10_000)));
  const { call } = await overHttp(bot);
  expect(await call("read_inbox", {})).toMatchObject({
    isError: true,
    said: expect.stringContaining("by its key"),
  });
  expect(await call("read_inbox", { key: "small" })).toMatchObject({ items: [{ key: "small" }] });
});

test("a crowd of values is refused on a route that reads no body, and the same marks in a string are not", async () => {
  const { agent } = await startBot();
  for (const path of ["/v1/deliveries/none/ack", "/mcp"])
    expect(
      await agent.post(
        path,
        times(MAX.bodyValues * 2, () => []),
      ),
    ).toMatchObject(problem(400, "invalid_request", /values/));
  const blocks = times(MAX.blocks, () => ({ type: "code", text: '\\"[{,,,,\\'.repeat(800) }));
  expect(await statusOf(agent.post("/v1/items", { ...APPROVAL, blocks }))).toBe(201);
});
