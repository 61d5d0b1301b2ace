import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { ask, largeAsk, times } from "../limits/rig.js";
import { clientOf } from "../support/askwire.js";
import { startContender } from "../support/contenders.js";
import { inLanes } from "../support/pacing.js";
import { listenOnLoopback } from "../support/processes.js";
import { figure, median, percentile, printTable } from "../support/report.js";
import { cleanUp, onCleanUp } from "../support/scope.js";

const PAUSE_MS = 20;
const UNLIMITED = { postsPerMinute: 10_000_000 };

const addNeighbour = async (server, name, fields) =>
  (await server.admin("POST /v1/admin/agents", { name, inboxes: ["noisy"], ...fields })).token;

/** Gives a function that tells how the flood has been answered. */
async function startFlood(server, order) {
  const child = fork(new URL("../support/flooder.js", import.meta.url));
  const exited = once(child, "exit");
  onCleanUp(() => child.kill() && exited);
  const reply = (message) => {
    child.send(message);
    return Promise.race([
      once(child, "message"),
      exited.then(() => Promise.reject(new Error("A flood died."))),
    ]);
  };
  await reply({ port: server.port, ...order });
  return async () =>
    Object.entries((await reply("count"))[0])
      .map(([status, count]) => `${figure(count)} × ${status}`)
      .join(", ");
}

const posting =
  (callers, { rules, agents = 1, item = ask("#") } = {}) =>
  async (server) => {
    await server.admin("PUT /v1/admin/inboxes/noisy", { channel: "C2", ...rules });
    const tokens = await times(agents, (index) => addNeighbour(server, `noisy-${index}`));
    return startFlood(server, { callers, tokens, route: "POST /v1/items", body: JSON.stringify(item) });
  };

async function filled(server, count, item, fields) {
  await server.admin("PUT /v1/admin/inboxes/noisy", { channel: "C2", ...UNLIMITED });
  const token = await addNeighbour(server, "noisy", fields);
  await inLanes(count, 16, (index) => clientOf(server.url, token)("POST /v1/items", ask(index, item)));
  return token;
}

const TROUBLES = {
  async "A webhook that hangs, with 2,000 deliveries due"(server) {
    const sockets = [];
    const receiver = createServer((socket) => sockets.push(socket.on("error", () => {})));
    const webhookUrl = `http://127.0.0.1:${await listenOnLoopback(receiver)}`;
    onCleanUp(() => {
      receiver.close();
      for (const socket of sockets) socket.destroy();
    });
    await filled(server, 2000, { expiresInSeconds: 1 }, { webhookUrl });
    await sleep(3000);
    return () => `${sockets.length} sends`;
  },
  "100 callers post": posting(100),
  "8,000 callers post": posting(8000),
  "100 callers list 100 items": async (server) =>
    startFlood(server, {
      callers: 100,
      tokens: [await filled(server, 100)],
      route: "GET /v1/items?session=*",
    }),
  "8,000 callers make up tokens": (server) =>
    startFlood(server, { callers: 8000, tokens: ["awa_#"], route: "GET /v1/items" }),
  "100 callers post, with no rate limit": posting(100, { rules: UNLIMITED }),
  "100 callers post 64 KB, with no rate limit": posting(100, { rules: UNLIMITED, item: largeAsk("#") }),
  "8,000 callers post, with no rate limit": posting(8000, { rules: UNLIMITED }),
  "8,000 callers post as 20 agents, with no rate limit": posting(8000, { rules: UNLIMITED, agents: 20 }),
};

/** One agent runs whole cycles, one at a time: first alone, then while a neighbour makes trouble. */
export async function run(options) {
  const seconds = options.seconds ?? (options.quick ? 2 : 10);
  const rows = [];
  for (const [name, start] of Object.entries(TROUBLES).filter(([each]) => options.match.test(each))) {
    const { server, slack, driver } = await startContender("askwire", options);
    const onPost = slack.onPost.bind(slack);
    slack.onPost = (card) => card.channel === "C1" && onPost(card);
    async function timeCycles(length) {
      const cycles = [];
      const settings = { lanes: 1, seconds: length, pauseMs: PAUSE_MS, untilQuiet: false };
      await driver.run({ ...settings, onCycle: (cycle) => cycles.push(cycle) });
      return (measure) => cycles.map((cycle) => cycle[measure]);
    }

    await driver.run({ lanes: 16, seconds: options.quick ? 1 : 5 });
    const alone = await timeCycles(seconds / 4);
    const describe = await start(server);
    const beside = await timeCycles(seconds);
    const compared = (measure) =>
      [median(alone(measure)), ...[0.5, 0.95, 1].map((share) => percentile(beside(measure), share))]
        .map((ms) => figure(ms, ms < 10 ? 1 : 0))
        .join(" / ");
    rows.push({
      Neighbour: name,
      "Post to card": compared("toCard"),
      "Click to agent": compared("toAgent"),
      "The neighbour got": await describe(),
    });
    await cleanUp();
  }
  printTable("Beside a noisy neighbour, in ms: p50 alone / p50 / p95 / worst", rows);
}
