import assert from "node:assert/strict";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { headOf, requestOf } from "../../support/line.js";
import { until } from "../support/pacing.js";
import { listenOnLoopback } from "../support/processes.js";
import { onCleanUp } from "../support/scope.js";
import { fillLargestPage, fullItem } from "./counts.js";
import { ask, MAX, times } from "./rig.js";

/** Sends `start`, and then a byte a second. */
async function drip(rig, allowed, start) {
  const line = rig.line();
  const timer = setInterval(() => line.socket.write("x"), 1000);
  await rig.expect(allowed, start, line).finally(() => clearInterval(timer));
  line.socket.destroy();
}

/** Asks `each` times on each of `count` connections and reads nothing. When they hang up, the token works again. */
async function neverRead(rig, route, count, each) {
  const lines = Array.from({ length: count }, rig.line);
  for (const line of lines) {
    line.socket.pause();
    for (let sent = 0; sent < each; sent++) void line.send(requestOf(route, rig.token));
  }
  await sleep(8000);
  await rig.call([200, 429], route);
  for (const { socket } of lines) socket.destroy();
  await until("the token to work again", async () => (await rig.call([200, 429], route)).status === 200);
}

export const SLOW = {
  "slow headers: 5,000 clients": (rig) =>
    times(5000, async (index) => {
      await sleep(index / 2);
      await drip(rig, [408, "cut"], [`GET /v1/items HTTP/1.1\r\nx-padding: ${"x".repeat(15_000)}`]);
    }),

  async "slow bodies: 600 of the largest, each 100 bytes short"(rig) {
    const routes = [
      ["POST /v1/items", MAX.bodyBytes],
      ["POST /v1/files", MAX.fileBytes],
      ["POST /slack/events", MAX.slackBodyBytes],
      ["POST /nowhere", MAX.bodyBytes],
    ];
    const filler = Buffer.alloc(MAX.fileBytes, " ");
    await times(600, (index) => {
      const [route, bytes] = routes[index % routes.length];
      const head = headOf(route, rig.token, { "content-length": bytes });
      return drip(rig, [404, 408, 429, "cut"], [head, filler.subarray(0, bytes - 100)]);
    });
  },

  async "unread pages: 100 of the largest"(rig) {
    await fillLargestPage(rig);
    await neverRead(rig, "GET /v1/items?session=*", 100, 1);
  },

  async "unread items: the largest, 90 times on each of 10 connections"(rig) {
    await neverRead(rig, `GET /v1/items/${(await fullItem(rig)).id}`, 10, 90);
  },

  async "webhooks: 1,000 endless replies"({ cleared, fill, server }) {
    const chunk = Buffer.alloc(64 * 1024);
    let cut = 0;
    const receiver = createServer((_request, response) => {
      const pour = () => response.write(chunk, (error) => error ?? setImmediate(pour));
      response.on("close", () => cut++);
      pour();
    });
    onCleanUp(() => receiver.close().closeAllConnections());
    const webhookUrl = `http://127.0.0.1:${await listenOnLoopback(receiver)}/`;
    await server.admin("PATCH /v1/admin/agents/bench", { webhookUrl });
    await fill(1000, (index) => ask(index, { expiresInSeconds: 1 }));
    await until("every reply to be cut", () => cut >= 1000, { seconds: 30 });
    await cleared("delivery");
    assert.equal(cut, 1000);
  },
};
