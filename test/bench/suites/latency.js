import { startContenders } from "../support/contenders.js";
import { inTurn } from "../support/pacing.js";
import { figure, median, percentile, printGoals, printTable } from "../support/report.js";

/** Before each post and each click, so that neither queues behind the tail of the other. */
const PAUSE_MS = 5;
const MEASURES = { toCard: "Post to card", toAgent: "Click to agent", toUpdate: "Click to update" };

export async function run(options) {
  const [rounds, seconds] = options.quick ? [1, options.seconds ?? 2] : [5, options.seconds ?? 4];
  const contenders = (await startContenders(options)).map((contender) => ({ ...contender, cycles: [] }));
  for (const { driver } of contenders) await driver.run({ lanes: 64, seconds: options.quick ? 2 : 20 });
  for (let index = 0; index < rounds; index++)
    for (const { driver, cycles } of inTurn(contenders, index))
      await driver.run({ lanes: 1, seconds, pauseMs: PAUSE_MS, onCycle: (times) => cycles.push(times) });

  const timesOf = ({ cycles }, measure) => cycles.map((times) => times[measure]);
  const spread = (times) => `${figure(median(times), 2)} / ${figure(percentile(times, 0.99), 2)}`;
  printTable(
    "Latency, one at a time: p50 / p99 in ms",
    contenders.map((contender) => ({
      Server: contender.name,
      ...Object.fromEntries(
        Object.entries(MEASURES).map(([measure, label]) => [label, spread(timesOf(contender, measure))]),
      ),
      Cycles: figure(contender.cycles.length),
    })),
  );

  const [askwire, stock] = ["askwire", "stock"].map((wanted) =>
    contenders.find(({ name }) => name === wanted),
  );
  if (!askwire || !stock) return;
  printGoals(
    ["toAgent", "toCard"].map((measure) => {
      const ratio = median(timesOf(askwire, measure)) / median(timesOf(stock, measure));
      return [`${MEASURES[measure]}, p50 against stock`, "≤ 0.5×", `${figure(ratio, 2)}×`, ratio <= 0.5];
    }),
  );
}
