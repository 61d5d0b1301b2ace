import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { requestOf } from "../../support/line.js";
import { until } from "../support/pacing.js";
import { ask, times } from "./rig.js";

const SECONDS = 8;
const CALLERS = 8000;

/** Each caller posts again as soon as it is answered, and pays no heed to Retry-After. */
async function flood(rig, tokens, allowed) {
  const acknowledged = [];
  const drawn = new Set();
  rig.slack.onPost = ({ text }) => drawn.add(/build (\S+)\?/.exec(text)?.[1]);
  const lines = [];
  // In steps that fit the queue of connections that the server has yet to accept.
  while (lines.length < CALLERS) {
    const more = Array.from({ length: 400 }, rig.line);
    await Promise.all(more.map((line) => line.send(requestOf("GET /healthz"))));
    lines.push(...more);
  }
  const end = performance.now() + SECONDS * 1000;
  await times(CALLERS, async (caller) => {
    for (let round = 0; performance.now() < end; round++) {
      const name = `${caller}-${round}`;
      const request = requestOf("POST /v1/items", tokens[caller % tokens.length], ask(name));
      if ((await rig.expect(allowed, request, lines[caller])).status === 201) acknowledged.push(name);
    }
  });
  await until("a card for every acknowledged post", () => acknowledged.every((name) => drawn.has(name)), {
    everyMs: 250,
  });
  assert(
    rig.answers.some(({ status }) => status === 429),
    "Nobody was refused.",
  );
}

export const OVERLOAD = {
  "overload: 8,000 callers with one token": (rig) => flood(rig, [rig.token], [201, 429]),

  "overload: 8,000 callers with 20 tokens": async (rig) =>
    flood(rig, await times(20, (index) => rig.addAgent(`agent-${index}`)), [201, 429]),

  async "overload: 30,000 posts whose callers hang up, while no commit can finish"(rig) {
    await rig.database.sql.begin(async (sql) => {
      await sql`lock table items in exclusive mode`;
      for (let round = 0; round < 60; round++) {
        const line = rig.line();
        for (let index = 0; index < 500; index++)
          void line.send(requestOf("POST /v1/items", rig.token, ask(`${round}-${index}`)));
        await sleep(100);
        line.socket.destroy();
      }
      await rig.call(429, "GET /v1/sessions");
    });
    await until(
      "the token to work again",
      async () => (await rig.call([200, 429], "GET /v1/sessions")).status === 200,
    );
  },
};
