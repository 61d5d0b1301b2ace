import { setTimeout as sleep } from "node:timers/promises";
import { inTurn } from "../support/pacing.js";
import { median } from "../support/report.js";

/** Lets the drawing that a step set off end before the next is timed. */
const SETTLE_MS = 10;

async function msOf(run) {
  const startedAt = performance.now();
  const result = await run();
  const ms = performance.now() - startedAt;
  await result?.untimed?.();
  return ms;
}

/**
 * An operation takes a world, prepares what it needs, and gives the function to be timed, which throws if it fails.
 * That function may give `{untimed}`, a function that finishes its work.
 * Worlds take turns, so that noise falls on all alike. Gives each operation's median ms per world, or its error.
 * `less` is an operation that is timed just before each sample and taken off it, since the machine's speed drifts.
 */
export async function timeOperations(operations, worlds, { warmUps, samples, match, less }) {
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
          const floor = less ? await msOf(less(current)) : 0;
          const ms = await msOf(timed);
          if (round >= warmUps) times.get(current).push(ms - floor);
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
