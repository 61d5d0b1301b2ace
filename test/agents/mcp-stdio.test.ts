import { globSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { register } from "../../src/client/trust.ts";
import { startProxy } from "../client/machine.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { newPlace, overHttp, overStdio } from "./mcp-client.ts";

const keysOn = async (bot) => (await bot.agent.get("/v1/items?session=*")).body.items.map(({ key }) => key);

test("stdio has the tools of /mcp and one more, and each process is a session unless it is named", async () => {
  const bot = await startBot();
  const place = newPlace(bot);
  const [first, second, ofClaude, http] = await Promise.all([
    overStdio(place),
    overStdio(place),
    overStdio(place, { CLAUDE_CODE_SESSION_ID: "of-claude" }),
    overHttp(bot),
  ]);
  const { tools } = await first.client.listTools();
  expect(tools).toEqual([
    ...(await http.client.listTools()).tools,
    expect.objectContaining({ name: "ingest_inbox_file" }),
  ]);

  const posted = await first.call("post_to_inbox", APPROVAL);
  expect((await second.call("read_inbox")).items).toEqual([]);
  expect((await bot.read(await ofClaude.call("post_to_inbox", APPROVAL))).session).toBe("of-claude");

  // A resumed conversation is a new process, and still has the id.
  await bot.slack.as("U1").click(await bot.cardOf(posted), "Approve");
  expect(await second.call("wait_for_answer", { id: posted.id, revision: 1 })).toMatchObject({
    status: "answered",
  });
});

test("offline, posts are spooled and a wait is an error; once back, all but the closed one are posted", async () => {
  const bot = await startBot();
  const { call } = await overStdio(newPlace(bot));
  const { id } = await call("post_to_inbox", { ...APPROVAL, key: "before" });
  await bot.stop();

  const spooled = await call("post_to_inbox", APPROVAL);
  expect(spooled).toMatchObject({ isError: undefined, status: "spooled" });
  expect(readFileSync(spooled.path, "utf8")).toContain("status: pending");
  await call("post_to_inbox", { ...APPROVAL, key: "unneeded" });
  const [closed, waited] = await Promise.all([
    call("close_inbox_item", { key: "unneeded", reason: "Solved" }),
    call("wait_for_answer", { id, revision: 1, seconds: 0 }),
  ]);
  expect(closed.said).toContain("will not be shown");
  expect(waited).toMatchObject({ isError: true, code: "unavailable" });

  await bot.restart();
  expect((await call("read_inbox")).items).toMatchObject([
    { key: "unneeded", status: "unposted", why: expect.stringContaining("closed") },
    { key: "before", status: "open" },
    { key: "deploy", status: "open" },
  ]);
  expect(await keysOn(bot)).toEqual(["before", "deploy"]);
});

/** An approved ask, and then another under its key that is spooled. The server is back at the end. */
async function spooledAfterApproval(fields = {}) {
  const bot = await startBot();
  const { call } = await overStdio(newPlace(bot));
  const { id } = await call("post_to_inbox", APPROVAL);
  await bot.slack.as("U1").click(await bot.cardOf({ id }), "Approve");
  await bot.stop();
  const { path } = await call("post_to_inbox", { ...APPROVAL, title: "Deploy api 5.0?", ...fields });
  await bot.restart();
  return { bot, call, id, path };
}

test.for([
  ["has expired", { expiresAt: "2027-01-01T00:00:00Z" }],
  ["refused", { inbox: "mistyped" }],
])("a spooled ask whose fate is '%s' does not read as its key's earlier approval", async ([why, fields]) => {
  const { call, id, path } = await spooledAfterApproval(fields);
  for (const input of [{ key: "deploy" }, {}]) {
    const { items, said } = await call("read_inbox", input);
    const earlier = { id, revision: 1 };
    expect(items).toEqual([
      { key: "deploy", status: "unposted", path, why: expect.stringContaining(why), earlier },
    ]);
    expect(said).not.toContain("approved");
  }
  expect((await call("read_inbox", { session: "another" })).items).toEqual([]);
  expect((await call("close_inbox_item", { key: "deploy", reason: "Too late" })).said).not.toContain(
    "approved",
  );
  expect(await call("wait_for_answer", { id, revision: 1 })).toMatchObject({ status: "answered" });
});

test.for(["id", "key"])(
  "closing a spooled ask by %s withdraws it, and shows no earlier approval",
  async (by) => {
    const { call, id, path } = await spooledAfterApproval({ inbox: "mistyped" });
    const closed = await call("close_inbox_item", {
      ...(by === "id" ? { id } : { key: "deploy" }),
      reason: "Solved",
    });
    expect(closed).toMatchObject({ isError: undefined, status: "closed" });
    expect(closed.said).not.toContain("approved");
    expect(readFileSync(path, "utf8")).toContain("status: closed");
  },
);

test("a spooled ask that found the session full is posted once there is room", async () => {
  const bot = await startBot({ rules: { maxOpen: 1 } });
  const { call } = await overStdio(newPlace(bot));
  const { id } = await call("post_to_inbox", { ...APPROVAL, key: "before" });
  await bot.stop();
  await call("post_to_inbox", APPROVAL);
  await bot.restart();
  expect((await call("read_inbox", { key: "deploy" })).said).toContain("already has 1 open");

  await call("close_inbox_item", { id, reason: "Solved" });
  await call("post_to_inbox", { key: "after", title: "Done", response: { type: "none" } });
  expect(await keysOn(bot)).toContain("deploy");
});

test("read_inbox posts what another process has spooled since the start", async () => {
  const bot = await startBot();
  const place = newPlace(bot);
  const [reader, writer] = await Promise.all(
    [1, 2].map(() => overStdio(place, { ASKWIRE_SESSION: "shared" })),
  );
  await bot.stop();
  await writer.call("post_to_inbox", APPROVAL);
  await writer.client.close();
  await bot.restart();
  expect((await reader.call("read_inbox")).items).toMatchObject([{ key: "deploy", status: "open" }]);
});

test("read_inbox drains again where its drain met an outage that has ended since", async () => {
  const bot = await startBot();
  const place = newPlace(bot);
  const failures = [];
  const { url } = await startProxy(bot, () => failures.pop());
  const { call } = await overStdio(place, { ASKWIRE_URL: url, ASKWIRE_SESSION: "default" });
  await call("read_inbox");
  register({ token: bot.agent.token, dataDir: place.env.ASKWIRE_DATA_DIR }, place.cwd);
  mkdirSync(join(place.cwd, "askwire-inbox"));
  writeFileSync(join(place.cwd, "askwire-inbox/a.yaml"), stringify({ status: "pending", ...APPROVAL }));
  failures.push(502);
  expect((await call("read_inbox")).items).toMatchObject([{ key: "deploy", status: "open" }]);
});

test("a file that names no session is the caller's if the tool ingests it, and not if a drain finds it", async () => {
  const bot = await startBot();
  const place = newPlace(bot);
  mkdirSync(join(place.cwd, "askwire-inbox"));
  const write = (key, fields?) => {
    const path = join(place.cwd, "askwire-inbox", `${key}.yaml`);
    writeFileSync(path, stringify({ status: "pending", ...APPROVAL, key, ...fields }));
    return path;
  };
  register({ token: bot.agent.token, dataDir: place.env.ASKWIRE_DATA_DIR }, realpathSync(place.cwd));
  write("found");
  const { call } = await overStdio(place, { ASKWIRE_SESSION: "model" });
  expect((await call("read_inbox")).items).toEqual([]);
  expect(await keysOn(bot)).toEqual(["found"]);

  const { itemId: id, revision } = await call("ingest_inbox_file", { path: write("named") });
  expect(await call("wait_for_answer", { id, revision, seconds: 0 })).toMatchObject({ status: "open" });
  const path = write("late", { expiresAt: "2027-01-01T00:00:00Z" });
  expect(await call("ingest_inbox_file", { path })).toMatchObject({ outcome: "expired", marked: true });
  expect(await call("ingest_inbox_file", { path })).toMatchObject({ outcome: "expired" });
});

test("a key of the model's own may start as a prompt's does", async () => {
  const bot = await startBot();
  const { call } = await overHttp(bot);
  await call("post_to_inbox", { ...APPROVAL, key: "prompt.review.2" });
  expect((await call("read_inbox")).items).toMatchObject([{ key: "prompt.review.2" }]);
});

test("a start drains this machine's spool, and a stranger's file only when the tool names it", async () => {
  const bot = await startBot();
  const place = newPlace(bot);
  const file = join(place.cwd, "state-hub-inbox", "2027-01-02-done.yaml");
  mkdirSync(join(file, ".."));
  writeFileSync(file, "type: progress_event\nsummary: The import is done\nstatus: pending\n");
  await bot.stop();
  const offline = await overStdio(place);
  await offline.call("post_to_inbox", APPROVAL);
  await offline.client.close();
  await bot.restart();

  const { call } = await overStdio(place);
  await expect.poll(() => keysOn(bot)).toEqual(["deploy"]);
  const path = "state-hub-inbox/2027-01-02-done.yaml";
  expect(await call("ingest_inbox_file", { path })).toMatchObject({ outcome: "posted" });
  expect(await call("ingest_inbox_file", { path })).toMatchObject({ outcome: "already-posted" });
  expect(await keysOn(bot)).toHaveLength(2);
  expect(await call("ingest_inbox_file", { path: "missing.yaml" })).toMatchObject({ isError: true });
});

test.for(["SIGINT", "SIGTERM"])(
  "ended by %s, it leaves its compiled code for the next start",
  async (signal) => {
    const place = newPlace(await startBot());
    const { client } = await overStdio(place);
    const closed = new Promise((resolve) => (client.onclose = resolve));
    process.kill(client.transport.pid, signal);
    await closed;
    expect(globSync(`${place.home}/.cache/askwire/*/mcp-mcp.cjs.cache`)).toHaveLength(1);
  },
);
