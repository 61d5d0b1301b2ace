import { dirname, resolve } from "node:path";
import type { Command } from "commander";
import { fs, repositoryAround } from "../client/files.ts";
import { ingest, repositoryAt } from "../client/ingest.ts";
import { describeResult, type FileResult } from "../client/report.ts";
import { registeredRepositories, unregister } from "../client/trust.ts";
import { type Connection, connected, count, EXIT, sayFailure } from "./connection.ts";
import { oneLine, print, printAsJson, say, withProgress } from "./terminal.ts";

interface Options {
  dryRun?: boolean;
  commit?: boolean;
  forget?: boolean;
  json?: boolean;
}

export function define(command: Command) {
  command
    .argument(
      "[paths...]",
      "repositories, or single inbox folders or files (default: all that are registered)",
    )
    .option("--dry-run", "check the files, and post, change and register nothing")
    .option("--commit", "commit the files that this run marks, and nothing else")
    .option("--forget", "stop draining these repositories")
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      `
Posts the pending files in askwire-inbox/ and state-hub-inbox/, and marks them ingested.
A repository that you name is registered: from then on, every command with this token posts
what is pending there. Register only repositories whose writers may post as this agent.

Exit code 1 means that a file was refused, after the rest were done; 5, that the server is out of reach.`,
    )
    .action((paths: string[], options: Options) => {
      const { dryRun, commit, forget } = options;
      if ([dryRun, commit, forget].filter(Boolean).length > 1) {
        command.error("error: give only one of --dry-run, --commit and --forget");
      }
      if (forget && paths.length === 0) command.error("error: --forget needs a repository");
      // Checking named files sends nothing, so a pipeline can do it without a token.
      const given = dryRun && paths.length > 0 ? { token: "unused" } : {};
      return connected(given, async (connection) =>
        forget ? forgetAll(connection, paths) : run(connection, paths, options),
      );
    });
}

function forgetAll({ settings }: Connection, paths: string[]) {
  for (const path of paths) {
    const root = fs.existsSync(path) ? repositoryAt(path) : resolve(path);
    if (!unregister(settings, root)) throw new Error(`${root} is not registered for this token.`);
    say(`${root} is no longer drained.`);
  }
}

async function run({ api, settings }: Connection, paths: string[], { dryRun, commit, json }: Options) {
  let done = 0;
  const onResult = (result: FileResult) => {
    done += 1;
    if (result.outcome === "refused") say(describeResult(result));
    else if (!json) print(oneLine(describeResult(result)));
  };
  const { files, stopped, registered } = await withProgress(
    () => `${count(done, "file")} so far`,
    () => ingest(api, settings, paths, { dryRun, onResult, withSpool: !dryRun }),
  );
  // A posted file has a detail only where it could not be marked.
  const anyFailed = files.some(({ outcome, detail }) => outcome !== "pending" && detail);
  for (const root of registered) say(`Registered ${root}: later commands post what is pending there.`);
  if (files.length > 0) say(`${tally(files)}.`);
  else if (paths.length > 0 || registeredRepositories(settings).length > 0) say("Nothing is pending.");
  else
    say("Nothing is pending, and this token has no registered repository. To add one: askwire ingest PATH");
  if (json) printAsJson({ files, registered });

  // Whatever was marked before an outage is committed too.
  const committed =
    !commit || (await commitAll(files.filter(({ marked }) => marked).map(({ path }) => path)));
  if (stopped) return sayFailure(stopped);
  return anyFailed || !committed ? EXIT.error : EXIT.yes;
}

function tally(files: FileResult[]) {
  const counts = new Map<string, number>();
  for (const { outcome } of files) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  return [...counts].map(([outcome, amount]) => `${amount} ${outcome.replaceAll("-", " ")}`).join(", ");
}

async function commitAll(paths: string[]) {
  const { commitMarked } = await import("./commit-marked.ts");
  const roots = paths.map((path) => repositoryAround(dirname(path)));
  let allWent = true;
  for (const root of new Set(roots)) {
    const files = paths.filter((_, at) => roots[at] === root);
    try {
      if (!root) throw new Error("it is not in a git repository");
      const commit = commitMarked(root, files);
      say(
        commit ? `Committed ${commit.slice(0, 7)} in ${root}.` : `Git ignores the marked files in ${root}.`,
      );
    } catch (error) {
      say(`askwire: ${root ?? files[0]} was marked but not committed: ${(error as Error).message}`);
      allWent = false;
    }
  }
  return allWent;
}
