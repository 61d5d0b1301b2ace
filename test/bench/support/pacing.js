import { setTimeout as sleep } from "node:timers/promises";

/** Gives the first truthy value of `look`. */
export async function until(sought, look, { seconds = 60, everyMs = 20 } = {}) {
  const deadline = performance.now() + seconds * 1000;
  for (;;) {
    const found = await look();
    if (found) return found;
    if (performance.now() > deadline) throw new Error(`Waited ${seconds} s in vain for ${sought}.`);
    await sleep(everyMs);
  }
}

/** Runs `work(0)` to `work(count - 1)`, so many at once, and gives their results in order. */
export async function inLanes(count, lanes, work) {
  const results = [];
  let next = 0;
  async function lane() {
    for (let index = next++; index < count; index = next++) results[index] = await work(index);
  }
  await Promise.all(Array.from({ length: lanes }, lane));
  return results;
}

/** Each round starts with another entry, so that none always runs first. */
export const inTurn = (entries, round) =>
  entries.map((_, place) => entries[(place + round) % entries.length]);
