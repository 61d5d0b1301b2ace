import { setTimeout as sleep } from "node:timers/promises";
import pino from "pino";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openDatabase } from "../../src/store/database.ts";
import { Signals } from "../../src/store/signals.ts";
import { startProxy } from "../chaos/proxy.js";
import { SERVER_URL, wipedDatabase } from "../support/database.ts";
import { SLOW, startInstallation } from "./processes.ts";

/** Two replicas' signals, with no sweep behind them. The listener's connections go through `proxy`. */
async function twoSignals() {
  const { database, where } = await wipedDatabase();
  const proxy = await startProxy(where.databaseUrl);
  const proxied = await openDatabase({ ...where, databaseUrl: proxy.url });
  const [sender, listener] = [database, proxied].map((each) => new Signals(each, pino({ level: "silent" })));
  onTestFinished(async () => {
    await Promise.all([sender.close(), listener.close()]);
    await proxied.close();
    proxy.close();
  });
  await listener.listenToReplicas();
  const woken = vi.fn();
  listener.on("topic", woken);
  const wakes = () => (sender.emit(["topic"]), woken.mock.calls.length > 0);
  return { proxy, listener, expectWake: () => expect.poll(wakes).toBe(true) };
}

describe.runIf(SERVER_URL)("replicas", () => {
  test("a signal reaches another replica without a sweep", async () => {
    const { expectWake } = await twoSignals();
    await expectWake();
  });

  test("a LISTEN connection that was closed comes back", async () => {
    const { proxy, expectWake } = await twoSignals();
    proxy.cut();
    proxy.mend();
    await expectWake();
  });

  test("a LISTEN connection that has gone silent is replaced at the second check", async () => {
    const { proxy, listener, expectWake } = await twoSignals();
    proxy.silenceListeners();
    await listener.checkListener();
    await listener.checkListener();
    await expectWake();
  });

  test(
    "a wait on one replica is answered by a click on another, even while LISTEN is silent",
    SLOW,
    async () => {
      const { proxy, serve, approve } = await startInstallation();
      const waiting = await serve();
      await serve();
      async function expectAnswer(key) {
        const { item, card } = await waiting.ask(key);
        const { answered } = await waiting.park(`/v1/items/${item.id}?wait=55`);
        await approve(card);
        // A wait that runs out also gives the answer, so it must come well before that.
        const { body } = await Promise.race([answered, sleep(30_000, {}, { ref: false })]);
        expect(body).toMatchObject({ status: "answered", answer: { reply: "approved" } });
      }

      await expectAnswer("deploy");
      proxy.silenceListeners();
      await expectAnswer("migrate");
      await expect.poll(() => proxy.listeners, { timeout: 30_000 }).toBe(2);
    },
  );
});
