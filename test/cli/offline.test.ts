import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { event, machineOf, read, titlesOf } from "../client/machine.ts";
import { startBot } from "../support/bot.ts";

function initGit(machine) {
  machine.git("init", "--quiet");
  machine.git("config", "user.name", "Developer");
  machine.git("config", "user.email", "developer@example.com");
}

test("offline, a notice is spooled at the repository's root, and the next command posts it", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  machine.write("deep/down/file", "");
  await bot.stop();
  const { code, stdout, stderr } = await machine.run(["notify", "Backup finished"], {
    cwd: join(machine.repo, "deep/down"),
  });
  expect([code, stdout]).toEqual([0, ""]);
  expect(stderr).toContain(`Spooled to ${join(machine.repo, "askwire-inbox")}`);

  await bot.restart();
  expect(await machine.run(["list"], { cwd: machine.home })).toMatchObject({
    stdout: expect.stringContaining("Backup finished"),
    stderr: "Posted 1 offline file.\n",
  });
});

test("nothing is spooled through a repository's link to another folder", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  fs.mkdirSync(join(machine.home, "private"));
  fs.symlinkSync("../private", join(machine.repo, "askwire-inbox"));
  await bot.stop();
  expect(await machine.run(["notify", "Hello"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/link/),
  });
  expect(fs.readdirSync(join(machine.home, "private"))).toEqual([]);
});

test("a dry run needs no token and changes nothing; a real one does the rest before it exits 1, and registers", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  const good = machine.write("state-hub-inbox/good.yaml", event("Good"));
  const bad = machine.write("state-hub-inbox/bad.yaml", "type: decision\nstatus: [\n");

  const dry = await machine.run(["ingest", ".", "--dry-run"], { ASKWIRE_TOKEN: "" });
  expect(dry).toMatchObject({ code: 1, stdout: `${good}: would be posted\n` });
  expect([read(good), fs.existsSync(machine.settings.dataDir)]).toEqual([event("Good"), false]);

  expect(await machine.run(["ingest", "."])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${bad}:3: refused`),
  });
  fs.writeFileSync(bad, event("Mended"));
  expect(await machine.run(["ingest"], { cwd: machine.home })).toMatchObject({ code: 0 });
  await machine.run(["ingest", ".", "--forget"]);
  machine.write("state-hub-inbox/later.yaml", event("Later"));
  await machine.run(["ingest"]);
  expect(await titlesOf(bot)).toEqual(["Good", "Mended"]);

  await bot.stop();
  expect(await machine.run(["ingest", "."])).toMatchObject({ code: 5 });
});

test("--commit commits only what it marked, and runs nothing that the repository's config names", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  initGit(machine);
  machine.write("state-hub-inbox/tracked [1].yaml", event("Tracked"));
  machine.write(".gitattributes", "*.txt filter=a=b\n");
  machine.write(".gitignore", "ignored.yaml\n");
  machine.git("add", ".");
  machine.git("commit", "--quiet", "-m", "Start");
  machine.write("state-hub-inbox/:new.yaml", event("New"));
  machine.write("state-hub-inbox/ignored.yaml", event("Ignored"));
  machine.write("state-hub-inbox/bad.yaml", "[");
  // Git reads a file again, through its filter, when the file is as new as the index.
  const soon = new Date(Date.now() + 60_000);
  fs.utimesSync(machine.write("staged.txt", "mine"), soon, soon);
  machine.git("add", "staged.txt");

  const ran = join(machine.home, "ran");
  const script = `#!/bin/sh\necho "$0" >> '${ran}'\n`;
  const hooks = ["pre-commit", "post-commit", "reference-transaction", "post-index-change"];
  const [program] = ["../program", ...hooks.map((name) => `.git/hooks/${name}`)].map((name) => {
    const path = machine.write(name, script);
    fs.chmodSync(path, 0o755);
    return path;
  });
  const clean = read(join(machine.repo, ".git/config"));
  for (const name of ["core.fsmonitor", "filter.a=b.clean", "gpg.program", "core.editor"])
    machine.git("config", name, program);
  machine.git("config", "commit.gpgSign", "true");

  expect((await machine.run(["ingest", ".", "--commit"])).stderr).toMatch(/Committed/);
  expect(fs.existsSync(ran)).toBe(false);
  machine.write(".git/config", clean);
  expect(machine.git("show", "--name-only", "--format=")).toBe(
    "state-hub-inbox/:new.yaml\nstate-hub-inbox/tracked [1].yaml",
  );
  expect(machine.git("status", "--short")).toBe("A  staged.txt\n?? state-hub-inbox/bad.yaml");
});

test("--commit does not commit in the clear a file that a filter might encrypt", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  initGit(machine);
  machine.write(".gitattributes", "*.yaml filter=crypt\n");
  machine.write("state-hub-inbox/a.yaml", event("Private"));
  expect(await machine.run(["ingest", ".", "--commit"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/filter/),
  });
  expect(machine.git("rev-list", "--all")).toBe("");
});
