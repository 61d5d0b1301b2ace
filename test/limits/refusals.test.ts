import { EventEmitter } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { RefusalPace } from "../../src/api/refusal-pace.ts";
import { MAX } from "../../src/wire/bounds.ts";
import { APPROVAL } from "../support/bot.ts";
import { requestOf } from "../support/line.js";
import { lowerBound, startWatched, statusOf, times } from "./support.ts";

/** A server that is so far behind with its refusals that any it holds stays held. */
async function startFlooded() {
  const msFor = vi.spyOn(RefusalPace.prototype, "msFor").mockReturnValue(600_000);
  onTestFinished(() => msFor.mockRestore());
  const untilHeld = (count) => expect.poll(() => msFor.mock.calls.length).toBe(count);
  return { ...(await startWatched()), untilHeld, callers: () => new Set(msFor.mock.calls.flat()) };
}

test("a refusal is held the longer the more are held, up to 10 s, and another's flood adds little", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const pace = new RefusalPace();
  const send = vi.fn();
  const hold = (caller) => {
    const raw = Object.assign(new EventEmitter(), { socket: {} });
    pace.hold(caller, { raw, request: raw }, send);
    return () => raw.emit("close");
  };
  const hangUps = times(2999, () => hold("flood"));
  hold("other");
  expect([pace.msFor("flood"), pace.msFor("other")]).toEqual([3001, 17]);
  vi.advanceTimersByTime(1000);
  expect(send).toHaveBeenCalledTimes(MAX.refusalsPerSecond + 1);

  hangUps.push(...times(20_000, () => hold("flood")));
  expect(pace.msFor("flood")).toBe(10_000);
  for (const hangUp of hangUps) hangUp();
  expect([pace.msFor("flood"), vi.getTimerCount()]).toEqual([1, 0]);
  expect(send).toHaveBeenCalledTimes(hangUps.length + 1);
});

test("a busy token's refusals are held, another agent's are not, and stopping lets them go", async () => {
  const { bot, arrive, untilHeld } = await startFlooded();
  const other = await bot.addAgent({ name: "other" });
  const unfinished = () => requestOf("POST /v1/items", bot.agent.token, APPROVAL).slice(0, 1);
  const busy = await arrive(times(20, unfinished));
  const [held] = (await arrive([requestOf("POST /v1/items", bot.agent.token, {})])).answers;
  await untilHeld(1);
  expect(await statusOf(other.post("/v1/items", {}))).toBe(400);
  expect(await Promise.race([held, Promise.resolve("unanswered")])).toBe("unanswered");
  busy.hangUp();
  await bot.stop();
  expect(await statusOf(held)).toBe(400);
});

test("made-up tokens keep no place while they are held, so a new agent gets in", async () => {
  lowerBound("requestsInAll", 40);
  const { bot, arrive, untilHeld, callers } = await startFlooded();
  const fresh = await bot.addAgent({ name: "fresh" });
  for (let round = 1; round <= 3; round++) {
    await arrive(times(20, (n) => requestOf("GET /v1/items", `awa_${round}-${n}`)));
    await untilHeld(round * 20);
  }
  expect(callers().size).toBe(1);
  expect(await statusOf(fresh.post("/v1/items", APPROVAL))).toBe(201);
});

test("a refusal at the door is held too, but none that waits behind another answer on its connection", async () => {
  lowerBound("requestsPerToken", 5);
  const { bot, line, arrive, untilHeld } = await startFlooded();
  const { token } = bot.agent;
  const { hangUp } = await arrive(times(5, () => requestOf("POST /v1/items", token, APPROVAL).slice(0, 1)));
  const [held] = (await arrive([requestOf("GET /v1/items", token)])).answers;
  await untilHeld(1);

  const { answers } = await arrive([requestOf("GET /readyz"), requestOf("GET /v1/items", token)], line());
  expect(await Promise.all(answers.map(statusOf))).toEqual([200, 429]);
  expect(await Promise.race([held, Promise.resolve("unanswered")])).toBe("unanswered");
  hangUp();
});

test("a stranger who hangs up while held has changed nothing", async () => {
  const { bot, requests, arrive, untilHeld } = await startFlooded();
  const { hangUp } = await arrive([requestOf("DELETE /v1/admin/agents/deployer", "awx_made-up")]);
  await untilHeld(1);
  hangUp();
  await expect.poll(() => requests.at(-1).socket.closed).toBe(true);
  expect(await statusOf(bot.agent.post("/v1/items", APPROVAL))).toBe(201);
});

test("tokens that arrive together are each taken for their own holder", async () => {
  const { bot, line, arrive } = await startWatched();
  const other = await bot.addAgent({ name: "other" });
  const person = await bot.tokenOf("U1");
  const tokens = ["awa_none", other.token, "awp_none", person.token, bot.agent.token];
  const { answers } = await arrive(
    tokens.map((token) => requestOf("POST /v1/items", token, APPROVAL)),
    line(),
  );
  const told = (await Promise.all(answers)).map(({ status, body }) => JSON.parse(body).agent ?? status);
  expect(told).toEqual([401, "other", 401, 403, "deployer"]);
});
