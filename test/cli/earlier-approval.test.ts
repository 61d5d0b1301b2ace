import { globSync, rmSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { ingestFile } from "../../src/client/ingest.ts";
import { findUnposted } from "../../src/client/unposted.ts";
import { itemsOf, machineOf, read, startProxy } from "../client/machine.ts";
import { APPROVAL, startBot } from "../support/bot.ts";

const EXPIRED = { expiresAt: "2027-01-01T00:00:00Z" };
const REFUSED = { inbox: "mistyped" };

/** A machine whose agent has had the key `deploy` approved. */
async function afterApproval() {
  const bot = await startBot();
  const machine = machineOf(bot);
  const { item, card } = await bot.ask();
  await bot.slack.as("U1").click(card, "Approve");
  expect((await bot.read(item)).status).toBe("answered");
  // A file's time comes from a coarser clock.
  await expect.poll(Date.now).toBeGreaterThan(Date.parse(item.postedAt) + 20);
  return {
    bot,
    machine,
    item,
    /** Approves a later revision, once a person has had time to read it. */
    approve: async () => {
      const revised = await bot.cardOf(item);
      await bot.advance(10);
      await bot.slack.as("U1").click(revised, "Approve");
      expect((await bot.read(item)).status).toBe("answered");
    },
    spool: async (...asks) => {
      await bot.stop();
      for (const ask of asks)
        await machine.run(["post", "-"], { input: JSON.stringify({ ...APPROVAL, ...ask }) });
      await bot.restart();
    },
    write: (name, fields = {}) =>
      machine.write(`askwire-inbox/${name}.yaml`, stringify({ status: "pending", ...APPROVAL, ...fields })),
    wait: (args = ["deploy"], env?) => machine.run(["wait", ...args, "--timeout", "1s"], env),
  };
}

const noAnswer = (why) => ({ code: 4, stderr: expect.stringMatching(`has no answer here.*${why}`) });

test("a spooled ask that expired does not inherit it, by key or by id, until the key is asked again", async () => {
  const { bot, machine, item, approve, spool, wait } = await afterApproval();
  await spool(EXPIRED);
  expect((await machine.run(["list"])).stderr).toMatch(/expired/);
  expect(await wait()).toMatchObject(noAnswer("expired"));
  expect(await wait([item.id, "--session", "another"])).toMatchObject(noAnswer("expired"));
  expect(await wait(["deploy", "--revision", "1"])).toMatchObject({ code: 0 });

  await bot.ask();
  await approve();
  expect(await wait()).toMatchObject({ code: 0 });
});

test("nor does one that was spooled before the token was rotated", async () => {
  const { bot, spool, wait } = await afterApproval();
  await spool({ title: "Deploy api 5.0?" });
  const { token } = (await bot.admin.post("/v1/admin/agents/deployer/rotate", {})).body;
  expect(await wait(["deploy"], { ASKWIRE_TOKEN: token })).toMatchObject(noAnswer("another token"));
});

test("nor one that was refused after an older file under its key was posted and approved", async () => {
  const { machine, approve, spool, wait } = await afterApproval();
  await spool({ title: "Deploy api 5.0?" }, REFUSED);
  await machine.run(["list"]);
  await approve();
  expect(await wait()).toMatchObject(noAnswer("refused"));
});

test.for([
  ["expired", EXPIRED],
  ["refused", REFUSED],
])("nor a file written by hand that is %s", async ([why, fields]) => {
  const { machine, write, wait } = await afterApproval();
  await machine.run(["ingest", write("by-hand", fields)]);
  expect(await wait()).toMatchObject(noAnswer(why));
});

test("nor one that was spooled under an idempotency key that had been used", async () => {
  const { bot, machine, approve, wait } = await afterApproval();
  const once = { idempotencyKey: "job-42", retrySeconds: 0 };
  await machine.inbox().post(APPROVAL, once);
  await approve();
  await bot.stop();
  await machine.inbox().post({ ...APPROVAL, title: "Deploy api 5.0?" }, once);
  await bot.restart();
  expect(await wait()).toMatchObject(noAnswer("used with another body"));
});

test("but the very post that is repeated offline under its idempotency key keeps its answer", async () => {
  const bot = await startBot();
  const machine = machineOf(bot);
  const once = { idempotencyKey: "job-42", retrySeconds: 0 };
  const { item } = await machine.inbox().post(APPROVAL, once);
  await bot.slack.as("U1").click(await bot.cardOf(item), "Approve");
  await bot.stop();
  await machine.inbox().post(APPROVAL, once);
  await bot.restart();
  expect(await machine.run(["wait", "deploy"])).toMatchObject({ code: 0 });
});

test("a list leaves the earlier approval out, but not another session's under that key", async () => {
  const { bot, machine, spool } = await afterApproval();
  await bot.ask({ session: "another" });
  await spool(EXPIRED);
  const { stdout, stderr } = await machine.run(["list", "--session", "*"]);
  expect(stdout).toMatch(/^itm_\w+\t1\topen.*\n$/);
  expect(stderr).toMatch(/has no answer here.*expired/);
  expect(await machine.inbox().list({ session: "*" })).toMatchObject([{ session: "another" }]);
});

test("a file that does not parse does not inherit it, until it is mended under another key", async () => {
  const { machine, wait } = await afterApproval();
  const text = "status: pending\nkey: deploy\ntitle: Deploy PR #41?\nresponse: {type: approval}\n";
  await machine.run(["ingest", machine.write("askwire-inbox/a.yaml", text)]);
  expect(await wait()).toMatchObject(noAnswer("cut off"));
  await machine.run([
    "ingest",
    machine.write("askwire-inbox/a.yaml", text.replace("#", "").replace("deploy", "pr")),
  ]);
  expect(await wait()).toMatchObject({ code: 0 });
});

test.for([
  ["in Windows-1252", (text) => Buffer.from(`${text}# Café\r\n`, "latin1"), "UTF-8"],
  ["in UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le"), "UTF-8"],
  ["too large", (text) => text + "#".repeat(2 ** 20), "over the limit"],
])("nor does a file that is %s, unless it has been marked", async ([, save, why]) => {
  const { machine, wait } = await afterApproval();
  const ingest = (status) =>
    machine.run(["ingest", machine.write("askwire-inbox/a.yaml", save(stringify({ ...APPROVAL, status })))]);
  expect(await ingest("ingested")).toMatchObject({ code: 0 });
  const marked = join(machine.repo, "askwire-inbox/a.yaml");
  expect(await ingestFile(machine.api, machine.settings, marked)).toMatchObject({
    outcome: "already-posted",
  });
  expect(await wait()).toMatchObject({ code: 0 });
  expect(await ingest("pending")).toMatchObject({ code: 1 });
  expect(await wait()).toMatchObject(noAnswer(why));
});

test.for([
  ["posts", {}, "asked in the session ci"],
  ["finds expired", EXPIRED, "expired"],
  ["cannot parse", { title: 41 }, "title"],
])("nor a file that names no session, which another session %s", async ([, fields, why]) => {
  const { machine, write, wait } = await afterApproval();
  write("by-hand", fields);
  await machine.run(["ingest", "."], { ASKWIRE_SESSION: "ci" });
  await machine.run(["ingest", ".", "--forget"]);
  expect(await wait()).toMatchObject(noAnswer(why));
});

test("the session that posted such a file waits on it, and its next post frees no other session", async () => {
  const { machine, write, wait } = await afterApproval();
  const inCi = { ASKWIRE_SESSION: "ci" };
  // As from a clock that is ahead of the server's.
  utimesSync(write("by-hand"), Date.now() / 1000 + 600, Date.now() / 1000 + 600);
  await machine.run(["ingest", "."], inCi);
  expect(await wait(["deploy"], inCi)).toMatchObject({ code: 6 });
  await machine.run(["post", "-", "--session", "ci"], { input: JSON.stringify(APPROVAL) });
  expect(await wait()).toMatchObject(noAnswer("asked in the session ci"));
});

test.for([{}, { title: 41 }])(
  "a file that a session names to ingest is its own, and withholds nothing from another",
  async (fields) => {
    const { machine, write, wait } = await afterApproval();
    await machine.run(["ingest", write("by-hand", fields)], { ASKWIRE_SESSION: "ci" });
    expect(await wait()).toMatchObject({ code: 0 });
  },
);

test.for([
  [
    "wait",
    async (machine, url) =>
      (await machine.run(["wait", "deploy", "--timeout", "1s"], { ASKWIRE_URL: url })).stdout,
  ],
  ["list", async (machine, url) => (await machine.run(["list"], { ASKWIRE_URL: url })).stdout],
  ["the SDK's list", async (machine, url) => JSON.stringify(await machine.inbox({ url }).list())],
])("%s gives no earlier answer where its drain met an outage that has ended since", async ([, readWith]) => {
  const { bot, machine, write } = await afterApproval();
  await machine.run(["ingest", "."]);
  const path = write("by-hand");
  const { url } = await startProxy(bot, ({ nth }) => (nth === 1 ? 502 : undefined));
  expect(await readWith(machine, url)).not.toMatch(/approved/i);
  expect(read(path)).toContain("status: ingested");
});

test("a wait fails where the server answers it, but twice not its drain", async () => {
  const { bot, machine, write, wait } = await afterApproval();
  await machine.run(["ingest", "."]);
  write("by-hand");
  const { url } = await startProxy(bot, ({ nth }) => (nth === 1 || nth === 3 ? 502 : undefined));
  expect(await wait(["deploy"], { ASKWIRE_URL: url })).toMatchObject({ code: 5 });
});

test("whoever named a refused file gets no earlier answer from outside its repository, though another has tried it since", async () => {
  const { machine, write, wait } = await afterApproval();
  const path = write("by-hand", REFUSED);
  await machine.run(["ingest", path]);
  await machine.run(["ingest", path], { ASKWIRE_SESSION: "ci" });
  expect(await wait(["deploy"], { cwd: machine.home })).toMatchObject(noAnswer("refused"));
});

test("nor after another session, which found the file expired, has posted under its key", async () => {
  const { machine, write, wait } = await afterApproval();
  write("by-hand", EXPIRED);
  await machine.run(["ingest", "."], { ASKWIRE_SESSION: "ci" });
  await machine.run(["post", "-", "--session", "ci"], { input: JSON.stringify(APPROVAL) });
  expect(await wait()).toMatchObject(noAnswer("expired"));
});

test.for([REFUSED, { title: 41 }])(
  "nor to either of two sessions that name one refused file",
  async (fields) => {
    const { machine, write, wait } = await afterApproval();
    const path = write("by-hand", fields);
    await machine.run(["ingest", path], { ASKWIRE_SESSION: "ci" });
    await machine.run(["ingest", path]);
    expect(await wait()).toMatchObject(noAnswer("refused"));
  },
);

test("nor after another agent that shares the checkout has come across the file", async () => {
  const { bot, machine, write, wait } = await afterApproval();
  write("by-hand", { session: "default" });
  await machine.run(["ingest", "."], { ASKWIRE_TOKEN: (await bot.addAgent({ name: "other" })).token });
  expect(await wait()).toMatchObject(noAnswer("taken under another token"));
});

test("nor for a file that a teammate ingested first, whose name only looks spooled", async () => {
  const { bot, machine, write, wait } = await afterApproval();
  const path = write("deploy-20270108", { recordedAt: new Date().toISOString() });
  const clone = machineOf(bot, await bot.addAgent({ name: "other" }));
  await clone.run(["ingest", clone.write(`askwire-inbox/${basename(path)}`, read(path))]);
  await machine.run(["ingest", "."]);
  expect(await wait()).toMatchObject(noAnswer("another agent"));
});

test("a file that names no session withholds nothing from a job in another repository", async () => {
  const { machine, write, wait } = await afterApproval();
  write("by-hand");
  await machine.run(["ingest", "."], { ASKWIRE_SESSION: "ci" });
  expect(await wait(["deploy"], { cwd: machine.home })).toMatchObject({ code: 0 });
});

test("repeating an open ask makes it its key's latest again", async () => {
  const { bot, machine, write, wait } = await afterApproval();
  const open = { key: "open" };
  await bot.ask(open);
  utimesSync(write("by-hand", open), Date.now() / 1000 + 600, Date.now() / 1000 + 600);
  await machine.run(["ingest", "."], { ASKWIRE_SESSION: "ci" });
  expect(await wait(["open"])).toMatchObject(noAnswer("asked in the session ci"));
  await machine.run(["post", "-"], { input: JSON.stringify({ ...APPROVAL, ...open }) });
  expect(await wait(["open"])).toMatchObject({ code: 6 });
});

test("a checkout, and then another session's drain, does not keep a session from its open ask", async () => {
  const { machine, write, wait } = await afterApproval();
  const inCi = { ASKWIRE_SESSION: "ci" };
  write("by-hand");
  await machine.run(["ingest", "."], inCi);
  utimesSync(write("by-hand"), Date.now() / 1000 + 600, Date.now() / 1000 + 600);
  await machine.run(["list"]);
  expect(await wait(["deploy"], inCi)).toMatchObject({ code: 6 });
});

test.for([
  [6, 4],
  [8, 0],
])("a posted file withholds for a week: after %i days a wait exits %i", async ([days, code]) => {
  const { machine, write, wait } = await afterApproval();
  write("by-hand");
  await machine.run(["ingest", "."], { ASKWIRE_SESSION: "ci" });
  for (const record of globSync(join(machine.settings.dataDir, "posted/*")))
    utimesSync(record, 0, Date.now() / 1000 - days * 86_400);
  await machine.run(["ingest", "."]);
  expect(await wait()).toMatchObject({ code });
});

test("nor does a file that was ingested offline, nor one that a teammate ingested first", async () => {
  const { bot, machine, write, wait } = await afterApproval();
  const path = write("by-hand");
  await bot.stop();
  await machine.run(["ingest", path]);
  await bot.restart();
  expect(await wait()).toMatchObject(noAnswer("still pending"));

  const clone = machineOf(bot, await bot.addAgent({ name: "other" }));
  await clone.run(["ingest", clone.write("askwire-inbox/by-hand.yaml", read(path))]);
  await machine.run(["ingest", path]);
  expect(await wait()).toMatchObject(noAnswer("was posted before"));
});

test("a file that names no session is asked in that of the command, and a spooled one in its own", async () => {
  const { bot, machine, spool, write } = await afterApproval();
  await spool({ key: "spooled" });
  write("by-hand", { key: "by-hand" });
  await machine.run(["ingest", "."], { ASKWIRE_SESSION: "ci" });
  expect((await itemsOf(bot)).slice(1)).toMatchObject([
    { key: "spooled", session: "default" },
    { key: "by-hand", session: "ci" },
  ]);
});

test("a refused file that is closed by its key is marked, and one that another token may post is drained by it", async () => {
  const { bot, machine, write } = await afterApproval();
  await bot.admin.put("/v1/admin/inboxes/theirs", { channel: "C1" });
  const { token } = await bot.addAgent({ name: "other", inboxes: ["theirs"] });
  await machine.run(["ingest", "."], { ASKWIRE_TOKEN: token });
  const [unneeded, theirs] = ["unneeded", "theirs"].map((key) => write(key, { key, inbox: "theirs" }));
  await machine.run(["ingest", unneeded, theirs]);
  expect(await machine.run(["close", "unneeded"])).toMatchObject({ code: 0 });
  await machine.run(["list"], { ASKWIRE_TOKEN: token });
  expect([read(unneeded), read(theirs)].map((text) => text.split("\n")[0])).toEqual([
    "status: closed",
    "status: ingested",
  ]);
});

test("a refused file that nobody trusted is not posted by a later drain", async () => {
  const { bot, machine, write } = await afterApproval();
  await bot.admin.patch("/v1/admin/inboxes/default", { maxOpen: 1 });
  const { item } = await bot.ask({ key: "in-the-way" });
  expect(await machine.run(["ingest", write("by-hand", { key: "theirs" })])).toMatchObject({ code: 1 });
  await machine.run(["close", item.id]);
  expect(await itemsOf(bot)).toHaveLength(2);
});

test("tomorrow's copy of a file is a new question, and the same file again takes no settled answer", async () => {
  const { bot, machine, approve, write, wait } = await afterApproval();
  write("2027-01-07-nightly");
  await machine.run(["ingest", "."]);
  write("2027-01-08-nightly");
  expect(await wait()).toMatchObject({ code: 6 });

  write("2027-01-08-nightly");
  expect((await machine.run(["list"])).stderr).toContain("was posted before");
  await approve();
  expect(await wait()).toMatchObject({ code: 0 });

  write("2027-01-08-nightly");
  expect(await wait()).toMatchObject(noAnswer("last written[^]*add --revision 3"));
  expect(await itemsOf(bot)).toMatchObject([{ revision: 3 }]);
});

test("an ask that another agent on this machine ingests does not inherit it", async () => {
  const { bot, machine, spool, wait } = await afterApproval();
  await spool({ title: "Deploy api 5.0?" });
  await machine.run(["ingest", "."], { ASKWIRE_TOKEN: (await bot.addAgent({ name: "other" })).token });
  expect(await wait()).toMatchObject(noAnswer("another agent"));
});

test("a teammate's spooled ask, whether pulled after they posted it or closed on this machine, withholds nothing", async () => {
  const { bot, machine, wait } = await afterApproval();
  const { token } = await bot.addAgent({ name: "other" });
  const theirs = machineOf(bot, { token });
  await machine.run(["ingest", "."]);
  await bot.stop();
  const { path } = await theirs.inbox().post(APPROVAL, { retrySeconds: 0 });
  const onThisMachine = machine.inbox({ token });
  await onThisMachine.post(APPROVAL, { retrySeconds: 0 });
  await onThisMachine.close("deploy", "Not needed");
  await bot.restart();
  machine.write(`askwire-inbox/${basename(path)}`, read(path));
  await theirs.run(["list"]);
  expect(await wait()).toMatchObject({ code: 0 });
});

test("a broken file that a checkout writes again does not withhold the answer to a later post", async () => {
  const { bot, machine, approve, wait } = await afterApproval();
  const text = 'status: pending\nkey: deploy\ntitle: PR #41\nmetadata: {"session": "redis"}\n';
  machine.write("askwire-inbox/a.yaml", text);
  await machine.run(["ingest", "."]);
  expect(await wait()).toMatchObject(noAnswer("cut off"));
  await bot.ask();
  await approve();
  const later = new Date(Date.now() + 60_000);
  utimesSync(machine.write("askwire-inbox/a.yaml", text), later, later);
  expect(await wait()).toMatchObject({ code: 0 });
});

test("askwire list still shows an earlier question that is open", async () => {
  const { bot, machine, spool } = await afterApproval();
  await bot.ask();
  await spool(EXPIRED);
  expect((await machine.run(["list"])).stdout).toMatch(/\t2\topen/);
});

test("a record that cannot be kept is said, and stops no other file", async () => {
  const { bot, machine, write } = await afterApproval();
  const files = [write("broken", { priority: "high" }), write("good", { key: "good" })];
  const { stderr } = await machine.run(["ingest", ...files], { ASKWIRE_DATA_DIR: `${files[0]}/data` });
  expect(stderr).toContain("no record of this could be kept");
  expect(await itemsOf(bot)).toHaveLength(2);
});

test("a post that guards no item is listed as unposted for a day, and only while its file is there", async () => {
  const { machine, write } = await afterApproval();
  const [recent, old] = ["recent", "old"].map((key) => write(key, { key, ...EXPIRED }));
  utimesSync(old, 0, new Date(Date.now() - 2 * 86_400_000));
  await machine.run(["ingest", "."]);
  expect(findUnposted(machine.settings, [])).toMatchObject([{ key: "recent" }]);
  rmSync(recent);
  expect(findUnposted(machine.settings, [])).toEqual([]);
});
