import { setImmediate as tick } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Load, MOST_OVERDUE, TURN_MS, TURNS } from "../../src/api/load.ts";
import { Reads } from "../../src/relay/reads.ts";
import { Turns } from "../../src/relay/turns.ts";
import { overHttp } from "../agents/mcp-client.ts";
import { startBot } from "../support/bot.ts";
import { times } from "./support.ts";

/** Starts requests whose work goes on until `finish` is called. `working` names the token of each that has begun. */
function workshop() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const load = new Load();
  const working = [];
  return {
    count: (token) => working.filter((each) => each.token === token).length,
    start: async (token, count, bytes = 0) => {
      for (const ticket of times(count, () => load.admit(token))) {
        ticket.reserve(bytes);
        void ticket.inTurn(() => new Promise((end) => working.push({ token, end })));
      }
      await tick();
    },
    finish: async (token, count) => {
      for (const each of working.filter((work) => work.token === token).slice(0, count)) {
        working.splice(working.indexOf(each), 1);
        each.end();
      }
      await tick();
    },
  };
}

test("a token alone has every turn, another starts at once, and the two then have half each", async () => {
  const { start, finish, count } = workshop();
  await start("first", 100);
  expect(count("first")).toBe(TURNS);
  await start("second", 100);
  await finish("first", TURNS);
  expect([count("first"), count("second")]).toEqual([TURNS / 2, TURNS / 2]);
});

test("a token whose one request is stuck gets its share back when the others have gone", async () => {
  const { start, finish, count } = workshop();
  const others = times(TURNS, (n) => `other ${n}`);
  for (const other of others) await start(other, 1);
  await start("stuck", 3);
  expect(count("stuck")).toBe(1);
  for (const other of others) await finish(other, 1);
  expect(count("stuck")).toBe(3);
});

test("work that outlasts its turn lets the token's next requests start, up to a bound", async () => {
  const { start, finish, count } = workshop();
  await start("token", 500);
  await vi.advanceTimersByTimeAsync(TURN_MS);
  expect(count("token")).toBe(2 * TURNS);
  for (let round = 0; round < 2; round++) {
    await vi.advanceTimersByTimeAsync(100 * TURN_MS);
    expect(count("token")).toBe(TURNS + MOST_OVERDUE);
    await finish("token", TURNS + MOST_OVERDUE);
    expect(count("token")).toBe(TURNS);
  }
});

test("large bodies take more turns each, and leave room for a second", async () => {
  const atOnce = async (bytes) => {
    const { start, count } = workshop();
    await start("token", 20, bytes);
    return count("token");
  };
  expect([await atOnce(1000), await atOnce(12_500), await atOnce(1_000_000)]).toEqual([TURNS, 4, 2]);
});

test("a token's lists are read two at a time, and another's at once", async () => {
  const page = vi.fn(() => new Promise(() => {}));
  const waits = { hold: (_waiter, watch) => watch.look(true) };
  const reads = new Reads({ listings: { cursor: async () => "", page } }, waits);
  for (const id of [1, 1, 1, 1, 2]) void reads.itemsOfAgent({ id }, { id }, {});
  await tick();
  expect(page.mock.calls.map(([{ agentId }]) => agentId)).toEqual([1, 1, 2]);
});

test("MCP calls that wait hold no turn, however many there are", async () => {
  const bot = await startBot();
  const { item } = await bot.ask();
  const { call } = await overHttp(bot, { era: { pin: "2026-07-28" } });
  const waits = times(TURNS + MOST_OVERDUE + 1, () => call("wait_for_answer", { id: item.id, revision: 1 }));
  const metrics = async () => (await bot.admin.get("/metrics")).body;
  await expect.poll(metrics).toContain(`askwire_parked_waits ${waits.length}\n`);
  await bot.agent.post(`/v1/items/${item.id}/close`, { reason: "Done." });
  for (const result of await Promise.all(waits)) expect(result).toMatchObject({ status: "closed" });
});

test("whatever the order of arrivals and ends, all work starts, and each key's in the order it came", async () => {
  const steps = fc.array(
    fc.tuple(fc.nat(5), fc.integer({ min: 1, max: 4 }), fc.option(fc.nat(), { freq: 2 })),
    {
      minLength: 30,
      maxLength: 80,
    },
  );
  await fc.assert(
    fc.asyncProperty(steps, async (plan) => {
      const turns = new Turns(8);
      const [started, running] = [[], []];
      const end = async (at) => {
        const [[key, count]] = running.splice(at % running.length, 1);
        turns.end(key, count);
        await tick();
      };
      for (const [order, [key, count, ending]] of plan.entries()) {
        void Promise.resolve(turns.take(key, count)).then(() => {
          started.push({ key, order });
          running.push([key, count]);
        });
        await tick();
        if (ending !== null) await end(ending);
      }
      while (running.length > 0) await end(0);
      expect(started).toHaveLength(plan.length);
      for (const ofKey of Map.groupBy(started, ({ key }) => key).values())
        expect(ofKey).toEqual(ofKey.toSorted((a, b) => a.order - b.order));
    }),
    { seed: 16, numRuns: 100 },
  );
});
