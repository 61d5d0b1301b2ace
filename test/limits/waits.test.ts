import { expect, test } from "vitest";
import { Load } from "../../src/api/load.ts";
import { NotYet, Waits } from "../../src/relay/waits.ts";
import { createLog } from "../../src/server/log.ts";
import { Signals } from "../../src/store/signals.ts";
import { MAX } from "../../src/wire/bounds.ts";
import { wipedDatabase } from "../support/database.ts";
import { requestOf } from "../support/line.js";
import { problem } from "../support/moves.ts";
import { startWatched, statusOf, times } from "./support.ts";

const parkedOn = (bot) => async () =>
  Number(/^askwire_parked_waits (\d+)/m.exec((await bot.admin.get("/metrics")).body)[1]);

test("waits stop at their token's bound and at the server's, and a read that does not wait is still served", async () => {
  const waits = new Waits(new Signals((await wipedDatabase()).database, createLog("silent")));
  const ticket = new Load().admit("any");
  let topics = 0;
  const hold = (id, seconds = MAX.waitSeconds) =>
    waits.hold(
      { id, seconds, ticket, recheck: async () => undefined, onGone() {} },
      {
        topic: `topic ${topics++}`,
        probe: async () => 0,
        look: async (isLast) => (isLast ? "as it stands" : new NotYet(0)),
      },
    );

  const held = times(MAX.waitsPerToken, () => hold("first"));
  expect(await hold("first")).toMatchObject({
    code: "rate_limited",
    detail: expect.stringContaining("This token"),
  });
  expect(await hold("first", 0)).toBe("as it stands");
  const others = times(MAX.waitsInAll - MAX.waitsPerToken, (n) => hold(`other ${n % 10}`));
  expect(await hold("last")).toMatchObject({
    code: "rate_limited",
    detail: expect.stringContaining("This server"),
  });

  waits.close();
  expect(new Set(await Promise.all([...held, ...others]))).toEqual(new Set(["as it stands"]));
  expect(await hold("first")).toBe("as it stands");
});

test("parked waits are not requests under way, and all those on a connection end when it does", async () => {
  const { bot, line, arrive } = await startWatched();
  const shared = line();
  const half = times(MAX.requestsPerToken / 2, () =>
    requestOf("GET /v1/deliveries?wait=55", bot.agent.token),
  );
  for (const round of [1, 2, 3]) {
    await arrive(half, shared);
    await expect.poll(parkedOn(bot)).toBe(round * half.length);
  }
  await bot.ask();
  shared.socket.destroy();
  await expect.poll(parkedOn(bot)).toBe(0);
});

test("MCP calls stop at their token's bound, counting each of a batch, and end when their caller hangs up", async () => {
  const { bot, arrive } = await startWatched();
  const { item } = await bot.ask();
  const headers = { accept: "application/json, text/event-stream" };
  const params = { name: "wait_for_answer", arguments: { id: item.id, revision: 1 } };
  const batch = times(100, (id) => ({ jsonrpc: "2.0", id, method: "tools/call", params }));
  const { hangUp } = await arrive(
    times(MAX.mcpCallsPerToken / batch.length, () => requestOf("POST /mcp", bot.agent.token, batch, headers)),
  );
  await expect.poll(parkedOn(bot)).toBe(MAX.mcpCallsPerToken);

  const ping = () => bot.agent.post("/mcp", { jsonrpc: "2.0", id: 1, method: "ping" }, { headers });
  expect(await ping()).toMatchObject(problem(429, "rate_limited", /MCP calls/));
  hangUp();
  await expect.poll(() => statusOf(ping())).toBe(200);
  await expect.poll(parkedOn(bot)).toBe(0);
});
