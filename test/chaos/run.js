import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { BREAKS, copyBuild, ROOT } from "./build.js";
import { check } from "./checker.js";
import { History } from "./history.js";
import { setStage } from "./stage.js";
import { storm } from "./storm.js";

const FULL = { items: 10_250, kills: 205 };
const SHORT = { items: 400, kills: 8 };
const SHOWN_PER_RULE = 5;

function count(text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, from 1.");
}

const options = new Command("npm run chaos --")
  .description("Checks Askwire's promises under faults. See docs/chaos.md.")
  .option("--seed <n>", "chooses the items' plots and the faults", count, 1)
  .option("--items <n>", `default: ${FULL.items}`, count)
  .option("--kills <n>", `default: ${FULL.kills}`, count)
  .option("--short", `${SHORT.items} items and ${SHORT.kills} kills`)
  .option("--embedded", "one process on the embedded database")
  .addOption(
    new Option("--break <rule>", "a short run that the checker must fail").choices(Object.keys(BREAKS)),
  )
  .parse()
  .opts();

// Only a server that comes with its own control command may be restarted.
const { TEST_DATABASE_URL: url, POSTGRES_CTL: control } = process.env;
if (!options.embedded && !control) {
  const again = spawnSync(join(ROOT, ".ci/with-postgres"), process.argv, { stdio: "inherit" });
  process.exit(again.status ?? 1);
}

const { seed, items, kills } = { ...(options.short || options.break ? SHORT : FULL), ...options };
const startedAt = Date.now();
const progress = (words) => console.log(`${Math.round((Date.now() - startedAt) / 1000)} s: ${words}`);
const folder = mkdtempSync(join(tmpdir(), "askwire-chaos-"));
const history = new History();
const over = new AbortController();
const stops = [];

async function stopEverything() {
  over.abort();
  for (const stop of stops.splice(0).reverse()) await stop();
}

function giveUp(why) {
  console.error(why, `\nThe servers' warnings are in ${folder}.`);
  void stopEverything().finally(() => process.exit(1));
}
for (const event of ["SIGINT", "SIGTERM", "uncaughtException"]) process.on(event, giveUp);
setTimeout(giveUp, 300_000 + kills * 30_000 + items * 100, "The run took too long.");

progress(
  `process ${process.pid}, seed ${seed}, on ${options.embedded ? "the embedded database" : "PostgreSQL"}`,
);
copyBuild(folder, options.break);
let wasCutShort = false;
process.on("SIGUSR2", () => (wasCutShort = true));
const run = { seed, items, kills, history, progress, signal: over.signal, isCutShort: () => wasCutShort };
const server = options.embedded ? undefined : { url, control };
const stage = await setStage({ ...run, folder, server, defer: (stop) => stops.push(stop) });
await storm(stage, run);
history.surprises.push(...stage.slack.refusals.map((refusal) => `Slack refused ${JSON.stringify(refusal)}`));
await stopEverything();

const { violations, figures } = check(history);
for (const { kind } of history.faults) figures[kind] = (figures[kind] ?? 0) + 1;
for (const [name, figure] of Object.entries(figures)) console.log(`${String(figure).padStart(8)}  ${name}`);
for (const rule of Object.keys(BREAKS)) {
  const found = violations.filter((violation) => violation.rule === rule);
  console.log(`${String(found.length || "ok").padStart(8)}  ${rule}`);
  for (const { key = "", detail } of found.slice(0, SHOWN_PER_RULE))
    console.log(`          ${key} ${detail}`);
}

const passed = options.break
  ? violations.some(({ rule }) => rule === options.break)
  : violations.length === 0;
if (passed) rmSync(folder, { recursive: true });
else {
  const suspects = [...new Set(violations.flatMap(({ key }) => history.items.get(key) ?? []))];
  const withoutBlocks = (name, value) => (name === "message" ? value.ts : value);
  const evidence = JSON.stringify({ violations, suspects, faults: history.faults }, withoutBlocks, 1);
  writeFileSync(join(folder, "evidence.json"), evidence);
  console.log(`The evidence and the servers' warnings are in ${folder}.`);
}
if (options.break) progress(`the checker ${passed ? "caught" : "MISSED"} the broken rule ${options.break}`);
else progress(passed ? "every promise held" : "FAILED");
process.exit(passed ? 0 : 1);
