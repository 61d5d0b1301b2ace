import { readFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, totalmem, type } from "node:os";
import { describePostgres } from "./database.js";
import { fromRoot, versionOfNode } from "./processes.js";

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(values.length * share) - 1)];

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

export const figure = (value, digits = 0) =>
  Number.isFinite(value)
    ? value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits })
    : "–";

export const verdict = (isMet) => (isMet ? "met" : "MISSED");

/** Prints rows of like objects as a Markdown table. */
export function printTable(title, rows) {
  if (rows.length === 0) return;
  const heads = Object.keys(rows[0]);
  const lines = [heads, ...rows.map((row) => heads.map((head) => String(row[head] ?? "")))];
  const widths = heads.map((_, column) => Math.max(3, ...lines.map((cells) => cells[column].length)));
  const rule = widths.map((width) => "-".repeat(width));
  lines.splice(1, 0, rule);
  if (title) console.log(`\n## ${title}`);
  console.log();
  for (const cells of lines)
    console.log(`| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`);
}

/** Each goal is `[measure, goal, found, isMet]`. */
export const printGoals = (goals) =>
  printTable(
    "",
    goals.map(([Measure, Goal, Found, isMet]) => ({ Measure, Goal, Found, Result: verdict(isMet) })),
  );

const manifestOf = (folder) => JSON.parse(readFileSync(fromRoot(`${folder}/package.json`), "utf8"));

export async function printMachine({ node, quick }) {
  const peers = Object.entries(manifestOf("test/bench/peers").dependencies).map((pair) => pair.join(" "));
  const memory = `${figure(totalmem() / 2 ** 30)} GB`;
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, ${type()}`);
  console.log(`Load before the run: ${figure(loadavg()[0], 1)}`);
  console.log(
    `Askwire ${manifestOf(".").version}, Node.js ${versionOfNode(node)}, ${await describePostgres()}`,
  );
  console.log(`Peers: ${peers.join(", ")}`);
  if (quick) console.log("A quick run: its figures are rough.");
}
