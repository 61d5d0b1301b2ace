import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { deadPort, startCommand } from "../support/command.ts";

/** A bot, and the CLI on its machine: the admin token is in the data folder. */
async function start() {
  const bot = await startBot();
  const folder = mkdtempSync(join(tmpdir(), "askwire-data-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "admin-token"), `${bot.admin.token}\n`);
  const askwire = (line, env = {}) =>
    startCommand(line.split(" "), { ASKWIRE_URL: bot.url, ASKWIRE_DATA_DIR: folder, ...env }).ended;
  return { bot, askwire };
}

const failure = (code, message) => ({ code, stdout: "", stderr: expect.stringMatching(message) });

test("inbox set creates an inbox, then changes only what it names; delete needs --yes", async () => {
  const { bot, askwire } = await start();
  await askwire("inbox set ops --channel C1 --undo-seconds 2m --max-open 5 --responders U1,U2");
  const { stdout } = await askwire("inbox set ops --unset max-open --quorum 2");
  expect(JSON.parse(stdout)).toMatchObject({
    undoSeconds: 120,
    maxOpen: 20,
    quorum: 2,
    responders: ["U1", "U2"],
  });

  expect(await askwire("inbox delete ops")).toMatchObject(failure(2, /--yes/));
  expect((await askwire("inbox list")).stdout).toBe("default\tC1\nops\tC1\n");
  await askwire("inbox delete ops --yes");
  expect((await bot.admin.get("/v1/admin/inboxes/ops")).status).toBe(404);
});

test("agent add prints a token that works until it is rotated, and delete revokes the next", async () => {
  const { bot, askwire } = await start();
  const statusWith = async (token) => (await bot.as(token).get("/v1/items")).status;
  const added = await askwire("agent add builder --owner U2");
  const [, first] = /^ASKWIRE_TOKEN=(\S+)\nASKWIRE_WEBHOOK_SECRET=whsec_\S+\n$/.exec(added.stdout);
  expect(await statusWith(first)).toBe(200);

  const { token: second } = JSON.parse((await askwire("agent rotate builder --overlap 0 --json")).stdout);
  expect([await statusWith(first), await statusWith(second)]).toEqual([401, 200]);
  await askwire("agent set builder --unset owner");
  expect((await askwire("agent list")).stdout).toBe("builder\tdefault\t\ndeployer\tdefault\tU1\n");
  await askwire("agent delete builder");
  expect(await statusWith(second)).toBe(401);
});

test("a refusal, a bad option and a server that does not answer each say what is wrong", async () => {
  const { askwire } = await start();
  const ASKWIRE_URL = `http://127.0.0.1:${await deadPort((socket) => socket.destroy())}`;
  expect(await askwire("inbox set ops --channel #ops")).toMatchObject(failure(1, /channel id/));
  expect(await askwire("inbox set default --undo-seconds soon")).toMatchObject(failure(2, /such as 45s/));
  expect(await askwire("agent list", { ASKWIRE_URL })).toMatchObject(failure(1, /No Askwire server answers/));
});

test("the data folder's admin token goes only to an address that is plainly loopback", async () => {
  const { bot, askwire } = await start();
  // The test's own server, under a spelling that the CLI does not know for loopback.
  const ASKWIRE_URL = bot.url.replace("127.0.0.1", "[::ffff:127.0.0.1]");
  expect(await askwire("agent list", { ASKWIRE_URL })).toMatchObject(failure(1, /Set ASKWIRE_ADMIN_TOKEN/));
});
