import fs from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { drainSpool } from "../../src/client/drain.ts";
import { Api, httpTransport } from "../../src/client/index.ts";
import { ingest } from "../../src/client/ingest.ts";
import { postOrSpool } from "../../src/client/spool.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { startReceiver } from "../support/receiver.ts";
import { event, itemsOf, machineOf, read, startProxy, titlesOf } from "./machine.ts";

const GITHUB_TOKEN = ["ghp", "q7Lm2Xv9Rt4Kp8Zw3Nc6Hb1Jd5Fs0Gy7Ua2E"].join("_");

async function setUp(options?) {
  const bot = await startBot(options);
  const machine = machineOf(bot);
  const gone = await startReceiver();
  await gone.down();
  const offline = new Api(httpTransport({ ...machine.settings, url: gone.url }));
  return {
    bot,
    machine,
    spool: (fields = {}) => postOrSpool(offline, machine.settings, { ...APPROVAL, ...fields }),
    drain: async (settings = machine.settings) =>
      (await drainSpool(new Api(httpTransport(settings)), settings)).files.map(({ outcome }) => outcome),
  };
}

test("what was spooled is posted in order by the next start of the SDK, with secrets masked on disk", async () => {
  const { bot, machine, spool } = await setUp();
  const blocks = [{ type: "markdown", text: `Uses ${GITHUB_TOKEN}\r\n\n  and more  \n` }];
  const first = await spool({ key: "zebra", title: "First", blocks, metadata: { run: "007" } });
  for (const [key, title] of [
    ["yak", "Second"],
    ["ant", "Third"],
  ])
    await spool({ key, title });

  expect(basename(first.path)).toMatch(/^\d{4}-\d\d-\d\d-zebra-\w+\.yaml$/);
  expect(first).toMatchObject({ spooled: true, masked: 1 });
  const pending = read(first.path);
  expect(pending).toMatch(/^status: pending$/m);
  expect(pending).not.toContain(GITHUB_TOKEN);

  machine.inbox();
  await expect.poll(() => titlesOf(bot)).toEqual(["First", "Second", "Third"]);
  expect(read(first.path)).toBe(pending.replace("pending", "ingested"));
  expect((await itemsOf(bot))[0]).toMatchObject({
    metadata: { run: "007" },
    blocks: [{ text: "Uses ghp_••••••••\r\n\n  and more  \n" }],
  });
});

test("what the server would refuse is refused offline too, and nothing is written", async () => {
  const { machine, spool } = await setUp();
  await expect(spool({ key: "../up" })).rejects.toMatchObject({ code: "invalid_request" });
  await expect(spool({ metadata: { note: GITHUB_TOKEN } })).rejects.toMatchObject({
    code: "credential_refused",
  });
  expect(fs.existsSync(machine.settings.spoolDir)).toBe(false);
});

test("a post that arrived, though it seemed not to, is not asked again by the drain", async () => {
  const { bot, machine, drain } = await setUp();
  const proxy = await startProxy(bot, () => "lose");
  const result = await machine.inbox({ url: proxy.url }).post(APPROVAL, { retrySeconds: 0 });
  expect(result.spooled).toBe(true);
  await bot.slack.as("U1").click(await bot.cardOf((await itemsOf(bot))[0]), "Approve");

  expect(await drain()).toEqual(["already-posted"]);
  expect(await itemsOf(bot)).toMatchObject([{ revision: 1, status: "answered" }]);
});

test("a spooled ask's time runs from when it was asked, and one that has run out is not shown", async () => {
  const { bot, spool, drain } = await setUp();
  const before = Date.now();
  await spool({ key: "timed", expiresInSeconds: 600 });
  const after = Date.now();
  const older = await spool({ key: "late" });
  const late = await spool({ key: "late", expiresAt: new Date(before - 1).toISOString() });

  expect(await drain()).toEqual(["posted", "superseded", "expired"]);
  const [timed, ...others] = await itemsOf(bot);
  expect(others).toEqual([]);
  expect(Date.parse(timed.expiresAt)).toBeGreaterThanOrEqual(before + 600_000);
  expect(Date.parse(timed.expiresAt)).toBeLessThanOrEqual(after + 600_000);
  expect(read(older.path)).toMatch(/^status: superseded/);
  expect(read(late.path)).toMatch(/^status: expired/);
});

test("an ask that is closed while in the spool is never shown, even if its file was away at the time", async () => {
  const { bot, machine, spool } = await setUp();
  const [here, away] = [await spool(), await spool({ title: "Again" })];
  fs.renameSync(away.path, join(machine.home, "stash"));
  expect(await machine.inbox().close("deploy", "Not needed")).toEqual({ withdrawn: [here.path] });
  fs.renameSync(join(machine.home, "stash"), away.path);
  await ingest(machine.api, machine.settings, [machine.repo]);

  expect(await itemsOf(bot)).toEqual([]);
  for (const { path } of [here, away]) expect(read(path)).toMatch(/^status: closed/);
});

test("a spooled ask does not undo a close or a newer post that came by another route", async () => {
  const { bot, spool, drain } = await setUp();
  const { item } = await bot.ask({ key: "closed" });
  await spool({ key: "closed", title: "Stale" });
  const { path } = await spool({ key: "revised", title: "Stale" });
  const recordedAt = Date.parse(/recordedAt: (.*)/.exec(read(path))[1]);
  await expect.poll(Date.now).toBeGreaterThan(recordedAt + 1);
  await bot.agent.post(`/v1/items/${item.id}/close`, { reason: "Done by hand" });
  await bot.ask({ key: "revised", title: "Fresh" });

  expect(await drain()).toEqual(["closed", "superseded"]);
  expect(await itemsOf(bot)).toMatchObject([{ status: "closed", revision: 1 }, { title: "Fresh" }]);
});

test("a spooled notice does not replace a newer ask under its key", async () => {
  const { bot, spool, drain } = await setUp();
  const { path } = await spool({ title: "Old news", response: { type: "none" } });
  await expect.poll(Date.now).toBeGreaterThan(Date.parse(/recordedAt: (.*)/.exec(read(path))[1]) + 1);
  await bot.ask();
  expect(await drain()).toEqual(["superseded"]);
  expect(await titlesOf(bot)).toEqual([APPROVAL.title]);
});

test.for([
  ["another agent", "posted-by-another"],
  ["the same agent", "already-posted"],
])("an ask that %s ingested from a clone first is reported as %s", async ([who, outcome]) => {
  const { bot, spool, drain } = await setUp();
  const { path } = await spool();
  const clone = machineOf(bot, who === "another agent" ? await bot.addAgent({ name: "other" }) : {});
  clone.write(`askwire-inbox/${basename(path)}`, read(path));
  await ingest(clone.api, clone.settings, [clone.repo]);

  expect(await drain()).toEqual([outcome]);
  expect(read(path)).toMatch(/^status: ingested/);
});

test("an SDK posts a spooled ask that found the session full, once there is room", async () => {
  const { bot, machine, spool } = await setUp({ rules: { maxOpen: 1 } });
  const { item } = await bot.ask({ key: "before" });
  await spool();
  const inbox = machine.inbox();
  expect(await inbox.list()).toHaveLength(1);
  await inbox.close(item.id, "Solved");
  expect(await inbox.list()).toMatchObject([{ key: "deploy" }, { key: "before" }]);
});

test("a spooled file that the inbox refused does not later replace a newer post", async () => {
  const { bot, machine, spool } = await setUp();
  const { path } = await spool({ inbox: "elsewhere", response: { type: "none" } });
  await machine.inbox().post(APPROVAL);
  expect(read(path)).toMatch(/^status: superseded/);
  expect(await itemsOf(bot)).toHaveLength(1);
});

test("two drains at once post each revision once, in order", async () => {
  const { bot, spool, drain } = await setUp();
  for (const title of ["One", "Two", "Three", "Four"]) await spool({ title });
  await Promise.all([drain(), drain()]);
  expect(await itemsOf(bot)).toMatchObject([{ title: "Four", revision: 4 }]);
  expect(await drain()).toEqual([]);
});

test("a drain leaves a stranger's files, a replaced file and another token's, but takes one saved with CRLF", async () => {
  const { bot, machine, spool, drain } = await setUp();
  const [replaced, converted] = [await spool({ key: "a" }), await spool({ key: "b", title: "Mine" })];
  fs.writeFileSync(replaced.path, read(replaced.path).replace("api 4.2", "anything"));
  fs.writeFileSync(converted.path, read(converted.path).replaceAll("\n", "\r\n"));
  machine.write("askwire-inbox/2027-01-01-theirs.yaml", read(converted.path).replace("Mine", "Theirs"));
  machine.write("state-hub-inbox/2027-01-01-theirs.yaml", event("Theirs"));

  const other = await bot.addAgent({ name: "other" });
  expect(await drain({ ...machine.settings, token: other.token })).toEqual(["pending", "pending"]);
  expect(await itemsOf(bot, other)).toEqual([]);
  expect(await drain()).toEqual(["pending", "posted"]);
  expect(await titlesOf(bot)).toEqual(["Mine"]);
});

test("a registered repository is drained under its own token only, and not once another clone has taken its place", async () => {
  const { bot, machine, drain } = await setUp();
  await ingest(machine.api, machine.settings, [machine.repo]);
  machine.write("state-hub-inbox/a.yaml", event("Pulled"));
  const other = await bot.addAgent({ name: "other" });
  expect(await drain({ ...machine.settings, token: other.token })).toEqual([]);
  expect(await drain()).toEqual(["posted"]);

  fs.rmSync(machine.repo, { recursive: true });
  machine.write(".git/HEAD", "");
  machine.write("state-hub-inbox/b.yaml", event("Theirs"));
  expect(await drain()).toEqual(["pending"]);
  expect(await titlesOf(bot)).toEqual(["Pulled"]);
});

test("an SDK that outlives an outage drains before its next post", async () => {
  const bot = await startBot();
  const inbox = machineOf(bot).inbox();
  await bot.stop();
  expect(await inbox.notify("During", { retrySeconds: 0 })).toMatchObject({ spooled: true });
  await bot.restart();
  await inbox.notify("After");
  expect(await titlesOf(bot)).toEqual(["During", "After"]);
});

test("a damaged record is named by the drain, and does not fail a post", async () => {
  const { machine } = await setUp();
  const record = machine.write("../data/spooled/damaged.json", "{");
  expect((await drainSpool(machine.api, machine.settings)).stopped.message).toContain(record);
  expect(await machine.inbox().post(APPROVAL)).toMatchObject({ spooled: false });
});
