import { spawnSync } from "node:child_process";
import { existsSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { count } from "./connection.ts";

// A repository's config can name programs for git to run: hooks, a file monitor, filters, a signer, a remote.
// Plumbing commands run only the first three, and each of those is turned off here.
const NOTHING_RUNS = { "core.hooksPath": "/dev/null", "core.fsmonitor": "false", "core.splitIndex": "false" };

/** Inside a git hook, the variables that git sets would point these commands at another repository or index. */
const REDIRECTS =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE|CONFIG_PARAMETERS)$/;

const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

function gitIn(root: string, config: Record<string, string>, indexFile?: string) {
  const settings = Object.entries(config);
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !REDIRECTS.test(name))),
    // Unlike -c, these take a name that holds "=".
    ...Object.fromEntries(
      settings.flatMap(([key, value], at) => [
        [`GIT_CONFIG_KEY_${at}`, key],
        [`GIT_CONFIG_VALUE_${at}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(settings.length),
    // A partial clone would fetch what it lacks, through a command of the config's choosing.
    GIT_ALLOW_PROTOCOL: "",
    GIT_INDEX_FILE: indexFile,
  } as NodeJS.ProcessEnv;
  /** With `mayFindNothing`, exit code 1 gives empty output. */
  return (words: string[], { paths = [] as string[], mayFindNothing = false } = {}) => {
    const input = paths.map((path) => `${path}\0`).join("");
    const place = ["-C", root, "--work-tree", root];
    const { status, stdout, stderr, error } = spawnSync("git", [...place, ...words], {
      env,
      input,
      encoding: "utf8",
      maxBuffer: Infinity,
    });
    if (status === 0 || (status === 1 && mayFindNothing)) return stdout.trimEnd();
    throw new Error(`git ${words[0]} failed: ${error?.message ?? stderr.trim()}`);
  };
}

const fieldsOf = (output: string) => output.split("\0").slice(0, -1);

function withoutFilters(root: string) {
  const listed = gitIn(root, NOTHING_RUNS)(["config", "-z", "--name-only", "--list"]);
  if (!fieldsOf(listed).includes("core.splitindex")) throw new Error("it needs git 2.31 or later");
  const filters = fieldsOf(listed).filter((name) => name.startsWith("filter."));
  // A name that is not UTF-8 could not be written back, and so not turned off.
  if (filters.some((name) => name.includes("\uFFFD")))
    throw new Error("a filter's name in the git config is not UTF-8");
  return { ...NOTHING_RUNS, ...Object.fromEntries(filters.map((name) => [name, ""])) };
}

/** Commits these files and nothing else, whatever is staged. Gives the commit, or nothing if git ignores them all. */
export function commitMarked(root: string, files: string[]) {
  const config = withoutFilters(root);
  const git = gitIn(root, config);
  const gitFolder = resolve(root, git(["rev-parse", "--git-dir"]));
  if (UNFINISHED.some((name) => existsSync(join(gitFolder, name))))
    throw new Error("a merge or a rebase is under way");

  // With "./", a name is never read as a pattern's magic.
  const all = files.map((file) => `./${relative(root, file)}`);
  const ignored = new Set(
    fieldsOf(git(["check-ignore", "-z", "--stdin"], { paths: all, mayFindNothing: true })),
  );
  const paths = all.filter((path) => !ignored.has(path));
  if (paths.length === 0) return undefined;
  const attributes = fieldsOf(git(["check-attr", "-z", "--stdin", "filter"], { paths }));
  // The filter may be one that encrypts.
  if (attributes.some((value, at) => at % 3 === 2 && value !== "unspecified" && value !== "unset")) {
    throw new Error("the files have a git filter, which is not run; commit them yourself");
  }

  using scratch = mkdtempDisposableSync(join(tmpdir(), "askwire-commit-"));
  const apart = gitIn(root, config, join(scratch.path, "index"));
  const add = ["update-index", "--add", "-z", "--stdin"];
  const parent = git(["rev-parse", "--quiet", "--verify", "HEAD"], { mayFindNothing: true });
  if (parent) apart(["read-tree", "--no-recurse-submodules", parent]);
  apart(add, { paths });
  const message = `Mark ${count(paths.length, "offline file")} as ingested`;
  const commit = git([
    "commit-tree",
    "--no-gpg-sign",
    "-m",
    message,
    ...(parent ? ["-p", parent] : []),
    apart(["write-tree"]),
  ]);
  git(add, { paths });
  git(["update-ref", "-m", `commit: ${message}`, "HEAD", commit, parent]);
  return commit;
}
