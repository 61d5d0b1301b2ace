import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { newMachine } from "../operations/machine.js";
import { startWorld } from "../operations/world.js";
import { ASKWIRE } from "../support/askwire.js";
import { figure, median, printTable, verdict } from "../support/report.js";

const GOAL_SECONDS = 5;

const KINDS = {
  "State Hub events": (world, nth) => ({ type: "progress_event", summary: `${nth} ${world.prose("title")}` }),
  Asks: (world) => world.ask(),
  "Asks with a recordedAt": (world) => ({ recordedAt: new Date().toISOString(), ...world.ask() }),
};

/** Rejects unless the command exits 0, which `ingest` does only if it has left no file. */
async function secondsOf({ cwd, env }, ...args) {
  const started = performance.now();
  await promisify(execFile)(process.execPath, [ASKWIRE, ...args], { cwd, env });
  return (performance.now() - started) / 1000;
}

export async function run(options) {
  const [files, rounds] = options.quick ? [150, 1] : [1000, 3];
  const world = await startWorld(options, "Ingest");
  await world.admin("PATCH /v1/admin/inboxes/default", { maxOpen: 100_000 });
  const rows = [];
  for (const [Files, contentOf] of Object.entries(KINDS)) {
    const [ingests, notices] = [[], []];
    for (let round = 0; round < rounds; round++) {
      const machine = newMachine(world);
      for (let nth = 0; nth < files; nth++)
        machine.offlineFile({ status: "pending", ...contentOf(world, round * files + nth) });
      ingests.push(await secondsOf(machine, "ingest", "."));
      await secondsOf(machine, "notify", "Warming up");
      notices.push(await secondsOf(machine, "notify", "Ingested"));
    }
    rows.push({
      Files,
      Seconds: figure(median(ingests), 1),
      Result: verdict(median(ingests) < GOAL_SECONDS),
      "A notify afterwards, ms": figure(median(notices) * 1000),
    });
  }
  printTable(`Ingesting ${figure(files)} files, with a goal of ${GOAL_SECONDS} s`, rows);
}
