import { createHash } from "node:crypto";

/** A stream of choices that depends only on the seed and its name, so timing cannot change what an item does. */
export function randomFor(seed, name) {
  let drawn = 0;
  const next = () =>
    createHash("sha256").update(`${seed} ${name} ${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance: (odds) => next() < odds,
    between: (low, high) => low + next() * (high - low),
    pick: (list) => list[Math.floor(next() * list.length)],
    shuffled: (list) =>
      list
        .map((value) => ({ value, place: next() }))
        .sort((a, b) => a.place - b.place)
        .map(({ value }) => value),
  };
}
