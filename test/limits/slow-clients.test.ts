import { expect, test } from "vitest";
import { MAX } from "../../src/wire/bounds.ts";
import { APPROVAL } from "../support/bot.ts";
import { chunkedOf, headOf, requestOf } from "../support/line.js";
import { problem } from "../support/moves.ts";
import { lowerBound, startWatched, statusOf, times } from "./support.ts";

const BLOCKS = times(MAX.blocks, () => ({ type: "markdown", text: "😀".repeat(MAX.blockText) }));
const ITEM_BYTES = MAX.blocks * MAX.blockText * 4;

test("headers or a body that do not arrive in time get 408, and a wait that lasts longer does not", async () => {
  const { bot, http, line, arrive } = await startWatched();
  expect(http).toMatchObject({
    headersTimeout: MAX.headerSeconds * 1000,
    requestTimeout: MAX.requestSeconds * 1000,
  });
  const { item } = await bot.ask();
  const wait = await arrive([requestOf(`GET /v1/items/${item.id}?wait=55`, bot.agent.token)]);

  Object.assign(http, { headersTimeout: 200, requestTimeout: 400 });
  const slow = [
    ["GET /v1/items HTTP/1.1\r\nhost: 127"],
    [headOf("POST /v1/items", bot.agent.token, { "content-length": 100 }), "{"],
    chunkedOf("POST /v1/items", bot.agent.token, Buffer.from("{"), { ends: false }),
  ];
  expect(await Promise.all(slow.map((request) => statusOf(line().send(request))))).toEqual([408, 408, 408]);

  await bot.agent.post(`/v1/items/${item.id}/close`, { reason: "Done." });
  expect(JSON.parse((await wait.answers[0]).body).status).toBe("closed");
});

test("a client that stops reading is cut off, though never as soon as a wait may last", async () => {
  const { bot, http, requests, line, arrive } = await startWatched();
  expect(http.timeout).toBe(MAX.silenceSeconds * 1000);
  expect(MAX.silenceSeconds).toBeGreaterThan(MAX.waitSeconds);
  const { item } = await bot.ask({ blocks: BLOCKS });
  http.timeout = 300;
  const deaf = line();
  deaf.socket.pause();
  // More than the system's buffers take, and less than the token may hold.
  await arrive(
    times(100, () => requestOf(`GET /v1/items/${item.id}`, bot.agent.token)),
    deaf,
  );
  await expect.poll(() => requests.at(-1).socket.destroyed).toBe(true);
});

test("a client that asks for more and more and reads none of it is cut off at once, and its token recovers", async () => {
  const { bot, requests, line, arrive } = await startWatched();
  const { item } = await bot.ask({ blocks: BLOCKS });
  const deaf = line();
  deaf.socket.pause();
  const count = Math.ceil((3 * MAX.bytesPerToken) / ITEM_BYTES);
  await arrive(
    times(count, () => requestOf(`GET /v1/items/${item.id}`, bot.agent.token)),
    deaf,
  );
  await expect.poll(() => requests.at(-1).socket.destroyed).toBe(true);
  await expect.poll(() => statusOf(bot.agent.get("/v1/sessions"))).toBe(200);
});

test("unfinished bodies use up their token's bytes and nobody else's, until they hang up", async () => {
  const { bot, line, arrive } = await startWatched();
  const other = await bot.addAgent({ name: "other" });
  const { token } = bot.agent;
  await bot.agent.get("/v1/sessions");
  const unfinished = [headOf("POST /v1/items", token, { "content-length": MAX.bodyBytes })];
  const { hangUp } = await arrive(times(MAX.bytesPerToken / MAX.bodyBytes, () => unfinished));

  await expect
    .poll(() => bot.agent.post("/v1/items", {}))
    .toMatchObject(problem(429, "rate_limited", /bytes/));
  const chunked = () =>
    statusOf(line().send(chunkedOf("POST /v1/items", token, Buffer.from(JSON.stringify(APPROVAL)))));
  expect(await chunked()).toBe(429);
  expect(await statusOf(other.post("/v1/items", APPROVAL))).toBe(201);
  hangUp();
  await expect.poll(chunked).toBe(201);
});

test("a stranger's unfinished bodies are cut to their bound, and Slack's click gets in", async () => {
  const { bot, requests, arrive } = await startWatched({ mode: "http" });
  const { item, card } = await bot.ask();
  const room = MAX.tokenlessBytes / MAX.slackBodyBytes;
  await arrive(
    times(room + 3, () => [
      headOf("POST /slack/events", undefined, { "content-length": MAX.slackBodyBytes }),
    ]),
  );
  expect(requests.slice(-room - 3).map(({ destroyed }) => destroyed)).toEqual(times(room + 3, (n) => n < 3));
  await bot.slack.as("U1").click(card, "Approve");
  expect(await bot.read(item, "?wait=5")).toMatchObject({ status: "answered" });
});

test.each([
  ["POST /v1/items", MAX.bodyBytes],
  ["POST /mcp", MAX.bodyBytes],
  ["POST /v1/files", MAX.fileBytes],
  ["POST /slack/events", MAX.slackBodyBytes],
])("%s refuses a body past its bound without waiting for the end", async (route, bytes) => {
  const { bot, line } = await startWatched({ mode: "http" });
  const declared = [headOf(route, bot.agent.token, { "content-length": bytes + 1 })];
  const chunked = chunkedOf(route, bot.agent.token, Buffer.alloc(bytes + 1), { ends: false });
  for (const request of [declared, chunked]) expect(await statusOf(line().send(request))).toBe(413);
});

test("a chunked body that no route reads leaves its connection usable, or closed", async () => {
  const { bot, line } = await startWatched();
  const body = Buffer.from("{}".padEnd(900_000));
  const [head, ...rest] = chunkedOf("POST /v1/items", bot.agent.token, body);
  for (const [request, status] of [
    [chunkedOf("POST /nowhere", undefined, body), 404],
    [[head.replace("application/json", "json"), ...rest], 415],
  ]) {
    const used = line();
    expect(await statusOf(used.send(request))).toBe(status);
    expect([200, "cut"]).toContain(await statusOf(used.send(requestOf("GET /healthz"))));
  }
});

test("a chunked body that goes on after its refusal, behind a wait, does not end the process", async () => {
  lowerBound("bytesPerToken", 2 * MAX.bodyBytes);
  const { bot, line, requests, arrive } = await startWatched();
  const { item } = await bot.ask();
  const { token } = bot.agent;
  const sent = [
    requestOf(`GET /v1/items/${item.id}?wait=55`, token),
    chunkedOf("POST /v1/items", token, Buffer.alloc(3 * MAX.bodyBytes), { ends: false }),
  ];
  const { hangUp } = await arrive(sent, line());
  const { socket } = requests.at(-1);
  await expect.poll(() => socket.bytesRead).toBeGreaterThan(MAX.bytesPerToken);
  hangUp();
  await expect.poll(() => statusOf(bot.agent.post("/v1/items", APPROVAL))).toBe(200);
});

test("headers and connections stop at their bounds", async () => {
  const { http, line } = await startWatched();
  const padded = (bytes) =>
    statusOf(line().send(requestOf("GET /healthz", undefined, undefined, { x: "x".repeat(bytes) })));
  expect([await padded(MAX.headerBytes - 200), await padded(MAX.headerBytes)]).toEqual([200, 431]);
  expect(http.maxConnections).toBe(MAX.connections);
  http.maxConnections = 1;
  expect(await padded(1)).toBe("cut");
});
