import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { readEnvFile } from "../../src/cli/env-file.ts";
import { deadPort } from "../support/command.ts";
import { newMachine, run, scratchFolder, tokensOf } from "./installation.ts";

function fileWith(content, file = join(scratchFolder(), "prod.env")) {
  writeFileSync(file, content, { mode: 0o600 });
  return file;
}

/** `db backup` says which database it went for, and needs no Slack. */
const backUp = (options, env = {}) =>
  run([...options, "db", "backup", "backup"], { ASKWIRE_DATA_DIR: scratchFolder(), ...env });
const deadDatabase = async () => `postgres://127.0.0.1:${await deadPort()}/askwire`;
const WENT_FOR_POSTGRES = /database in DATABASE_URL cannot be used/;

test("a byte order mark does not cost --env-file its first line", async () => {
  const file = fileWith(`\ufeffDATABASE_URL=${await deadDatabase()}\r\n`);
  expect((await backUp(["--env-file", file])).stderr).toMatch(WENT_FOR_POSTGRES);
});

test("the real environment wins over --env-file, unless its value is empty", async () => {
  const options = ["--env-file", fileWith(`DATABASE_URL=${await deadDatabase()}\n`)];
  expect((await backUp(options, { DATABASE_URL: "" })).stderr).toMatch(WENT_FOR_POSTGRES);
  expect((await backUp(options, { DATABASE_URL: "mysql:" })).stderr).toContain("must look like");
});

test("every --env-file is read, and the last that has a setting wins", async () => {
  const files = ["DATABASE_URL=mysql:", `DATABASE_URL=${await deadDatabase()}`, "DATABASE_URL="];
  const { stderr } = await backUp(files.flatMap((text) => ["--env-file", fileWith(text)]));
  expect(stderr).toMatch(WENT_FOR_POSTGRES);
});

test("a pipe, which Node has emptied, is refused", async () => {
  const main = join(import.meta.dirname, "../../dist/src/cli/main.js");
  const script = 'echo PORT=1 | "$0" "$1" --env-file /dev/stdin db backup backup';
  const home = scratchFolder();
  const ended = promisify(execFile)("/bin/sh", ["-c", script, process.execPath, main], {
    cwd: home,
    env: { HOME: home },
  });
  await expect(ended).rejects.toMatchObject({ code: 1, stderr: expect.stringContaining("is a pipe") });
});

test("a UTF-16 file is refused by name, and left as it is", async () => {
  const { slack, env } = await newMachine();
  const lines = Object.entries(tokensOf(slack)).map((pair) => `${pair.join("=")}\r\n`);
  const bytes = Buffer.from(`\ufeff${lines.join("")}`, "utf16le");
  const refusal = (file) => ({
    code: 1,
    stdout: "",
    stderr: `askwire: ${file} is not UTF-8 text. Save it as UTF-8.\n`,
  });
  const named = fileWith(bytes);
  expect(await run(["--env-file", named, "doctor"], env)).toEqual(refusal(named));
  const kept = fileWith(bytes, join(env.ASKWIRE_DATA_DIR, "settings.env"));
  for (const command of ["serve", "setup"]) expect(await run([command], env)).toEqual(refusal(kept));
  expect(readFileSync(kept)).toEqual(bytes);
});

test.each([
  ["A=1\rB=2\r", { A: "1", B: "2" }],
  ["A= \nB=2", { B: "2" }],
  ["A= # none\nB=2 # two\n", { B: "2" }],
  ["# Mine\n\n  export A = it's\n\t# B=1\nB='x#y' # c", { A: "it's", B: "x#y" }],
  ['A="one\r\n# two"\r\nB=`"`\r\n', { A: "one\n# two", B: '"' }],
  [`# Old\n  # A="1\nB="2"\n`, { B: "2" }],
  ["", {}],
])("%j is read as it was meant", (text, settings) => {
  expect(readEnvFile(fileWith(text))).toEqual(settings);
});

test.each([
  "B=hunter#2",
  "B=#hunter2",
  "B: hunter2",
  "set B=hunter2",
  'B="hunter2',
  "B='hunter'2'",
  "\ufeffB=hunter2",
  "B\0=\0h\0",
])("the line %j is refused by its number, and not shown", (line) => {
  const file = fileWith(`A="one\ntwo"\n${line}\nC=3\n`);
  expect(() => readEnvFile(file)).toThrow(`Line 3 of ${file} cannot be read.`);
  expect(() => readEnvFile(file)).not.toThrow("hunter");
});
