import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { requestOf } from "../../support/line.js";
import { inLanes, until } from "../support/pacing.js";
import { ask, largeAsk, MAX, MCP_HEADERS, prose, times, toolCall } from "./rig.js";

const WAITS_PER_LINE = 2;
const AT_ONCE = 500;

/** An item that is as large as its agent can make it. */
export async function fullItem({ server }, name = "full") {
  const item = await server.agent("POST /v1/items", largeAsk(name));
  await inLanes(MAX.commentsPerRevision, 1, () =>
    server.agent(`POST /v1/items/${item.id}/comments`, { text: prose(MAX.comment) }),
  );
  return item;
}

/** Both lists at their size in bytes. */
export async function fillLargestPage({ fill, server }) {
  const count = Math.ceil(MAX.pageBytes / (MAX.blocks * MAX.blockText));
  const settled = await fill(Math.min(count, MAX.settledListed), (index) => largeAsk(`settled-${index}`));
  await inLanes(settled.length, 16, (index) =>
    server.agent(`POST /v1/items/${settled[index].id}/close`, { reason: "Done." }),
  );
  await fill(Math.floor(count * 0.9), largeAsk);
}

/** Gives the answers to come. They share connections, so that both ends fit a common limit on open files. */
async function park(rig, count, allowed, request) {
  const waits = [];
  let line;
  while (waits.length < count) {
    if (waits.length % WAITS_PER_LINE === 0) line = rig.line();
    waits.push(rig.expect(allowed, request, line));
    // The caller hears of a failure when it awaits them.
    waits.at(-1).catch(() => {});
    if (waits.length % AT_ONCE === 0 || waits.length === count)
      await until("the waits to park", async () => (await rig.parkedWaits()) === waits.length, {
        seconds: 20,
      });
  }
  return waits;
}

export const COUNTS = {
  async "sessions: past the rate"({ expect, line, token }) {
    const lines = Array.from({ length: 64 }, line);
    const statuses = await inLanes(MAX.sessionUpdatesPerMinute * 1.5, 64, async (index) => {
      const request = requestOf(`PUT /v1/sessions/s${index}`, token, {});
      return (await expect([200, 429], request, lines[index % 64])).status;
    });
    assert(statuses.lastIndexOf(200) >= MAX.sessionUpdatesPerMinute - 1 && statuses.includes(429));
  },

  async "sessions: past the count, which takes up to a minute to notice"({ call, database, server }) {
    await database.sql`insert into sessions (agent_id, name, version, state, ended)
      select id, 's' || n, 0, '{"state":"running"}', false
      from agents, generate_series(1, ${MAX.liveSessions}::integer) n where name = 'bench'`;
    let tries = 0;
    const isRefused = async () =>
      (await call([200, 409], `PUT /v1/sessions/new-${tries++}`, {})).status === 409;
    await until("a refusal", isRefused, { seconds: 65, everyMs: 500 });
    await call(201, "POST /v1/items", ask(1, { session: "s1" }));
    assert.equal((await server.agent("GET /v1/sessions")).sessions.length, MAX.sessionsListed);
  },

  async "comments: 300 of the longest at once, on one item"({ crowd, fill, token, answers }) {
    const [{ id }] = await fill(1, largeAsk);
    const request = requestOf(`POST /v1/items/${id}/comments`, token, { text: prose(MAX.comment) });
    await crowd(300, [201, 409], () => request);
    assert.equal(answers.filter(({ status }) => status === 201).length, MAX.commentsPerRevision);
  },

  async "comments: 500 reads at once of an item that is full of them"(rig) {
    const { id } = await fullItem(rig);
    await rig.crowd(500, [200], () => requestOf(`GET /v1/items/${id}`, rig.token), [429]);
  },

  async "waits: a token's fill, 200 more, then all woken"(rig) {
    const [{ id }] = await rig.fill(1, ask);
    const request = requestOf(`GET /v1/items/${id}?wait=${MAX.waitSeconds}`, rig.token);
    const waits = await park(rig, MAX.waitsPerToken, 200, request);
    await rig.crowd(200, [429], () => request);
    await rig.server.agent(`POST /v1/items/${id}/close`, { reason: "Done." });
    for (const { body } of await Promise.all(waits)) assert.equal(JSON.parse(body).status, "closed");
  },

  async "waits: 300 on one full page, all woken"(rig) {
    await rig.fill(MAX.openPage - 1, ask);
    // A card that is drawn moves the cursor.
    await rig.cleared("card");
    const { cursor } = await rig.server.agent("GET /v1/items?session=*");
    const request = requestOf(`GET /v1/items?session=*&cursor=${cursor}&wait=20`, rig.token);
    const waits = await park(rig, 300, [200, 429], request);
    await rig.fill(1, () => ask("last"));
    await Promise.all(waits);
  },

  async "waits: 3,000 through /mcp"({ expect, fill, token, answers }) {
    const [{ id }] = await fill(1, ask);
    const call = toolCall("wait_for_answer", { id, revision: 1, seconds: 10 });
    await times(3000, async (index) => {
      await sleep(index * 2);
      await expect([200, 429], requestOf("POST /mcp", token, call, MCP_HEADERS));
    });
    assert(answers.some(({ status }) => status === 429));
  },

  async "pages: the largest, alone and then 100 at once"(rig) {
    await fillLargestPage(rig);
    const { body } = await rig.call(200, "GET /v1/items?session=*");
    assert(body.length > MAX.pageBytes);
    await rig.crowd(100, [200], () => requestOf("GET /v1/items?session=*", rig.token), [429]);
  },

  async "pages: a session of 50 MB through /mcp, 10 at once"({ crowd, fill, token }) {
    await fill(750, (index) => ({ ...largeAsk("one"), key: `item-${index}`, needsReply: false }));
    const call = toolCall("read_inbox", { session: "session-one" });
    await crowd(10, [200], () => requestOf("POST /mcp", token, call, MCP_HEADERS), [429]);
  },
};
