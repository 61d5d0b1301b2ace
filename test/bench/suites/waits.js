import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startAskwire } from "../support/askwire.js";
import { startBareSlack } from "../support/bare-slack.js";
import { createDatabase } from "../support/database.js";
import { inLanes, until } from "../support/pacing.js";
import { countQueries } from "../support/query-counter.js";
import { connectRaw } from "../support/raw-http.js";
import { figure, printGoals, printTable } from "../support/report.js";
import { onCleanUp } from "../support/scope.js";

const AT_ONCE = 250;
const WOKEN = 100;
const GOAL_KB = 16;

/** Parks one wait per item, each on its own connection. */
async function park(server, items) {
  const waits = [];
  onCleanUp(() => waits.forEach(({ connection }) => connection.close()));
  for (const [index, { id }] of items.entries()) {
    const connection = connectRaw(server.port);
    // Of each batch the last does not wait. Its reply shows that the server has taken those before it.
    const send = (seconds) =>
      connection.send(`GET /v1/items/${id}?wait=${seconds}`, `authorization: Bearer ${server.token}\r\n`);
    if ((index + 1) % AT_ONCE === 0) await send(0);
    const wait = { id, connection, ended: false };
    wait.reply = send(55).catch((error) => ({ error }));
    void wait.reply.then(() => (wait.ended = true));
    waits.push(wait);
  }
  return waits;
}

export async function run(options) {
  const [count, seconds] = options.quick ? [1000, 5] : [10_000, 15];
  const [database, slack] = await Promise.all([createDatabase(), startBareSlack()]);
  const queries = await countQueries(database.url);
  const server = await startAskwire(options, { slack, databaseUrl: queries.url });
  let cards = 0;
  slack.onPost = () => cards++;
  const items = await inLanes(count, 32, (index) =>
    server.agent("POST /v1/items", {
      key: "deploy",
      session: `session-${index}`,
      title: `Deploy build ${index}?`,
      response: { type: "approval" },
    }),
  );
  await until("every card", () => cards >= count);

  async function watch() {
    await sleep(1000);
    const before = { ...(await server.usage()), queries: queries.count };
    await sleep(seconds * 1000);
    const during = {
      cpuMs: (await server.usage()).cpuMs - before.cpuMs,
      queries: queries.count - before.queries,
    };
    const { heapUsed, external, rss } = await server.usage({ collect: true });
    return { ...during, heap: heapUsed + external, rss };
  }

  const idle = await watch();
  const waits = await park(server, items);
  const parked = await watch();
  assert(!waits.some(({ ended }) => ended), "Some waits ended before they were measured.");
  for (const { id, reply } of waits.filter((_, index) => index % (count / WOKEN) === 0)) {
    await server.agent(`POST /v1/items/${id}/close`, { reason: "Measured." });
    const { body, error } = await reply;
    assert(!error && JSON.parse(body).status === "closed", "A wait did not hear of its item's closing.");
  }

  printTable(
    `${figure(count)} parked waits, watched for ${seconds} s`,
    Object.entries({ "No waits": idle, Parked: parked }).map(([State, found]) => ({
      State,
      "Heap and buffers MB": figure(found.heap / 1e6, 1),
      "Resident MB": figure(found.rss / 1e6, 1),
      Queries: figure(found.queries),
      "Server CPU ms": figure(found.cpuMs),
    })),
  );
  const [heap, rss] = ["heap", "rss"].map((measure) => (parked[measure] - idle[measure]) / count / 1000);
  const added = parked.queries - idle.queries;
  printGoals([
    ["Heap and buffers per wait", `≤ ${GOAL_KB} KB`, `${figure(heap, 1)} KB`, heap <= GOAL_KB],
    ["Resident memory per wait", `≤ ${GOAL_KB} KB`, `${figure(rss, 1)} KB`, rss <= GOAL_KB],
    ["Queries added by all waits", "under 1 per 100 waits", figure(added), added < count / 100],
  ]);
}
