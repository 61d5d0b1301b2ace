import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";

/** A copy of the built command, with a home of its own. */
function install() {
  const home = fs.mkdtempSync(join(tmpdir(), "askwire-cache-"));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  fs.cpSync("dist/src/cli", join(home, "cli"), { recursive: true });
  fs.writeFileSync(join(home, "package.json"), '{"type":"module"}');
  const caches = () => fs.globSync(`${home}/.cache/askwire/*/*.cache`).sort();
  return {
    home,
    caches,
    writtenAt: () => caches().map((path) => fs.statSync(path).mtimeMs),
    help: (env = {}) =>
      execFileSync(process.execPath, [join(home, "cli/main.js"), "notify", "--help"], {
        cwd: home,
        env: { HOME: home, ...env },
        encoding: "utf8",
      }),
  };
}

test("a command's compiled code is kept once, where only its user can write, and is accepted from then on", () => {
  const { help, caches, writtenAt } = install();
  const first = help();
  const made = writtenAt();
  expect(made.length).toBeGreaterThan(1);
  for (const path of caches()) expect(fs.statSync(path).mode & 0o777).toBe(0o600);
  expect(help()).toBe(first);
  expect(writtenAt()).toEqual(made);
});

test("after an upgrade the new code runs, even where its file is as long as the old one", () => {
  const { home, help } = install();
  expect(help()).toContain("the news");
  const file = join(home, "cli/bundle/notify.cjs");
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replace("the news", "the word"));
  expect(help()).toContain("the word");
});

test.each([
  ["cut short", (bytes) => bytes.subarray(0, -100)],
  ["partly zeroed", (bytes) => Buffer.from(bytes).fill(0, bytes.length >> 2, bytes.length >> 1)],
])("a cache that was %s is made again", (_how, damage) => {
  const { help, caches } = install();
  const first = help();
  const damaged = new Map(caches().map((path) => [path, damage(fs.readFileSync(path))]));
  for (const [path, bytes] of damaged) fs.writeFileSync(path, bytes);
  expect(help()).toBe(first);
  for (const [path, bytes] of damaged) expect(fs.readFileSync(path).equals(bytes)).toBe(false);
});

test("a cache that cannot be read or written does not stop a command", () => {
  const { home, help, caches } = install();
  const first = help();
  for (const path of caches()) {
    fs.rmSync(path);
    fs.mkdirSync(path);
  }
  expect(help()).toBe(first);
  expect(help({ XDG_CACHE_HOME: join(home, "package.json") })).toBe(first);
});

test.each([{ NODE_DISABLE_COMPILE_CACHE: "1" }, { HOME: "" }, { XDG_CACHE_HOME: ".cache" }])(
  "with %j there is none",
  (env) => {
    const { help, caches } = install();
    expect(help(env)).toContain("the news");
    expect(caches()).toEqual([]);
  },
);
