import { setTimeout as sleep } from "node:timers/promises";
import { startContender } from "../support/contenders.js";
import { figure, median, printGoals, printTable } from "../support/report.js";

const STAGES = 10;
const GOAL_MB = { idle: 140, loaded: 250 };
/** "Flat": the soak's last stages lie at most this much above its early ones. */
const MOST_GROWTH = 0.1;

export async function run(options) {
  const seconds = options.seconds ?? (options.quick ? 10 : 600);
  const { server, driver } = await startContender("askwire", options);
  // V8 takes about half a minute to give back what starting up left behind.
  await sleep(options.quick ? 2000 : 45_000);
  const idle = await server.usage();

  // No collection is forced until the end: it would hold memory lower than it is in use.
  const stages = [];
  let cycles = 0;
  for (let stage = 1; stage <= STAGES; stage++) {
    const samples = [];
    let isLoaded = true;
    const load = driver.run({ lanes: 64, seconds: seconds / STAGES }).finally(() => (isLoaded = false));
    const sample = async () => {
      for (; isLoaded; await sleep(250)) samples.push(await server.usage());
    };
    const [{ count, perSecond }] = await Promise.all([load, sample()]);
    stages.push({
      at: (seconds * stage) / STAGES,
      cycles: (cycles += count),
      perSecond,
      rss: median(samples.map(({ rss }) => rss)),
      heap: Math.min(...samples.map(({ heapUsed }) => heapUsed)),
    });
  }
  const after = await server.usage({ collect: true });

  printTable(
    `Memory in a soak of ${seconds} s, 64 cycles at once`,
    stages.map((stage) => ({
      Seconds: figure(stage.at),
      Cycles: figure(stage.cycles),
      "A second": figure(stage.perSecond),
      "Median resident MB": figure(stage.rss / 1e6),
      "Lowest heap MB": figure(stage.heap / 1e6),
    })),
  );
  console.log(`\nHeap after a collection at the end: ${figure(after.heapUsed / 1e6)} MB`);
  const residentIn = (...range) => median(stages.slice(...range).map(({ rss }) => rss));
  const growth = residentIn(-3) / residentIn(1, 4) - 1;
  const [idleMb, peakMb] = [idle.rss / 1e6, after.peakRss / 1e6];
  printGoals([
    ["Resident, idle", `≤ ${GOAL_MB.idle} MB`, `${figure(idleMb)} MB`, idleMb <= GOAL_MB.idle],
    ["Resident, peak under load", `≤ ${GOAL_MB.loaded} MB`, `${figure(peakMb)} MB`, peakMb <= GOAL_MB.loaded],
    [
      "Growth, stages 2–4 to 8–10",
      `≤ ${MOST_GROWTH * 100}%`,
      `${figure(growth * 100, 1)}%`,
      growth <= MOST_GROWTH,
    ],
  ]);
}
