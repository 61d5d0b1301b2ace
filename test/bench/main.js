import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { CONTENDERS } from "./support/contenders.js";
import { fromRoot } from "./support/processes.js";
import { printMachine } from "./support/report.js";
import { cleanUp } from "./support/scope.js";

const LOADERS = {
  cycles: () => import("./suites/cycles.js"),
  latency: () => import("./suites/latency.js"),
  waits: () => import("./suites/waits.js"),
  memory: () => import("./suites/memory.js"),
  flood: () => import("./suites/flood.js"),
  neighbours: () => import("./suites/neighbours.js"),
  million: () => import("./suites/million.js"),
  wide: () => import("./suites/wide.js"),
  ingest: () => import("./suites/ingest.js"),
  limits: () => import("./suites/limits.js"),
};
const SUITES = Object.keys(LOADERS);
const USAGE = `Usage: npm run bench -- [SUITE…] [options]

Suites (default: all): ${SUITES.join(", ")}

  --quick        short runs on less data, to see that everything works
  --only NAMES   some of ${CONTENDERS.join(",")}
  --seconds N    the length of a round of cycles, latency or neighbours, or of the soak
  --match REGEX  in neighbours, million, wide and limits, only the cases whose names match
  --profile DIR  write a CPU profile of each Askwire server there
  --node PATH    the Node.js that runs every server (default: this one)

It uses the PostgreSQL in TEST_DATABASE_URL, or else starts a throwaway one.
The million needs about 6 GB of disk.`;

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      quick: { type: "boolean", default: false },
      only: { type: "string", default: CONTENDERS.join(",") },
      seconds: { type: "string" },
      match: { type: "string", default: "" },
      profile: { type: "string" },
      node: { type: "string", default: process.execPath },
      help: { type: "boolean" },
    },
  });
  const only = values.only.split(",");
  const unknown =
    positionals.find((name) => !SUITES.includes(name)) ?? only.find((name) => !CONTENDERS.includes(name));
  if (unknown !== undefined) throw new Error(`There is no "${unknown}".`);
  const seconds = values.seconds === undefined ? undefined : Number(values.seconds);
  if (seconds !== undefined && !(seconds > 0)) throw new Error("--seconds takes a number above 0.");
  const profile = values.profile && resolve(values.profile);
  return {
    ...values,
    only,
    seconds,
    profile,
    match: new RegExp(values.match),
    suites: positionals.length > 0 ? positionals : SUITES,
  };
}

let isInterrupted = false;

async function main() {
  let options;
  try {
    options = readOptions();
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    return 2;
  }
  if (options.help) return console.log(USAGE);
  if (!process.env.TEST_DATABASE_URL)
    return spawnSync(fromRoot(".ci/with-postgres"), process.argv, { stdio: "inherit" }).status ?? 1;

  await printMachine(options);
  let status = 0;
  for (const name of options.suites) {
    if (isInterrupted) return 1;
    try {
      const { run } = await LOADERS[name]();
      await run(options);
    } catch (error) {
      console.error(`\n${name} FAILED: ${error.message}`);
      status = 1;
    }
    await cleanUp();
  }
  return status;
}

for (const signal of ["SIGINT", "SIGTERM"])
  process.on(signal, () => {
    isInterrupted = true;
    void cleanUp().then(() => process.exit(1));
  });
process.exit(await main());
