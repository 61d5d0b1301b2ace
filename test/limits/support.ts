import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { expect, onTestFinished } from "vitest";
import { MAX } from "../../src/wire/bounds.ts";
import { startBot } from "../support/bot.ts";
import { openLine } from "../support/line.js";

export const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** For this test, in servers that start afterwards. */
export function lowerBound(name, value) {
  const usual = MAX[name];
  onTestFinished(() => void (MAX[name] = usual));
  MAX[name] = value;
}

/** A bot with Node's own server as `http`, whose clocks a test may shorten, and with raw connections to it. */
export async function startWatched(options = {}) {
  const bot = await startBot({ ...options, rules: { postsPerMinute: 1_000_000 } });
  const requests = [];
  let http;
  const hear = ({ server, request }) => {
    if (server.address()?.port !== Number(new URL(bot.url).port)) return;
    http = server;
    requests.push(request);
  };
  subscribe("http.server.request.start", hear);
  onTestFinished(() => void unsubscribe("http.server.request.start", hear));
  await bot.as().get("/healthz");

  function line() {
    const opened = openLine(bot.url);
    onTestFinished(() => void opened.socket.destroy());
    return opened;
  }

  /** Sends the requests, on one connection or each on its own, and returns once the server has all their headers. */
  async function arrive(sent, shared?) {
    const wanted = requests.length + sent.length;
    const lines = sent.map(() => shared ?? line());
    const answers = sent.map((request, n) => lines[n].send(request));
    await expect.poll(() => requests.length).toBeGreaterThanOrEqual(wanted);
    return { answers, hangUp: () => lines.forEach(({ socket }) => socket.destroy()) };
  }

  return { bot, http, requests, line, arrive };
}

/** No commit can finish until `work` has. */
export const whileStalled = (bot, work) =>
  bot.sql.begin(async (sql) => {
    await sql`lock table items in exclusive mode`;
    return work();
  });

export const statusOf = async (answer) => (await answer).status;
