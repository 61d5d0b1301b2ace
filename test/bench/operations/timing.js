import { setTimeout as sleep } from "node:timers/promises";
import { inTurn } from "../support/pacing.js";
import { median } from "../support/report.js";

/** Lets the drawing that a step set off end before the next is timed. */
const SETTLE_MS = 10;

/**
 * An operation takes a world, prepares what it needs, and gives the function to be timed, which throws if it fails.
 * Worlds take turns, so that noise falls on all alike. Gives each operation's median ms per world, or its error.
 */
export async function timeOperations(operations, worlds, { warmUps, samples, match }) {
  const results = [];
  for (const [name, prepare] of Object.entries(operations)) {
    if (!match.test(name)) continue;
    const times = new Map(worlds.map((world) => [world, []]));
    let current;
    try {
      for (let round = 0; round < warmUps + samples; round++) {
        for (current of inTurn(worlds, round)) {
          const timed = await prepare(current);
          await sleep(SETTLE_MS);
          const startedAt = performance.now();
          await timed();
          if (round >= warmUps) times.get(current).push(performance.now() - startedAt);
        }
      }
      results.push({ name, medians: [...times.values()].map(median) });
    } catch (error) {
      results.push({
        name,
        medians: worlds.map(() => NaN),
        error: `${name} (${current.name}): ${error.message}`,
      });
    }
    await Promise.all(worlds.map((world) => world.tidy()));
  }
  return results;
}

/** Adds how many times slower than the first world the slowest was, and puts the worst first. */
export const byGap = (results) =>
  results
    .map((result) => ({ ...result, gap: Math.max(...result.medians.slice(1)) / result.medians[0] }))
    .sort((a, b) => (b.gap || Infinity) - (a.gap || Infinity));

export function throwFailures(results) {
  const errors = results.flatMap(({ error }) => error ?? []);
  if (errors.length > 0) throw new Error(`\n${errors.join("\n")}`);
}
