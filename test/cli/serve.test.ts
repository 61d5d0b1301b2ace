import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startSlack } from "../../src/sandbox/slack.ts";
import { readSettings } from "../../src/server/settings.ts";
import { openDatabase } from "../../src/store/database.ts";
import { APPROVAL } from "../support/bot.ts";
import { deadPort, startCommand } from "../support/command.ts";
import { emptyDatabase, SERVER_URL } from "../support/database.ts";
import { httpClient } from "../support/http.ts";

async function prepare() {
  const slack = await startSlack();
  const { dataDir, databaseUrl, drop } = await emptyDatabase();
  onTestFinished(() => slack.close().then(drop));
  const env = {
    PORT: "0",
    ASKWIRE_DATA_DIR: dataDir,
    DATABASE_URL: databaseUrl,
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
    SLACK_CHANNEL: "C1",
  };
  const serve = (changes = {}) => startCommand(["serve"], { ...env, ...changes });
  return { slack, dataDir, serve };
}

async function addressOf({ output }) {
  const find = () => /listening at (http:[^"]+)/.exec(output.stdout)?.[1];
  await expect.poll(() => find() ?? output.stderr, { timeout: 50_000 }).toMatch(/^http:/);
  return find();
}

test("what was acknowledged survives SIGKILL, and SIGTERM ends the server cleanly", async () => {
  const { slack, dataDir, serve } = await prepare();
  const first = serve();
  let url = await addressOf(first);
  const tokenFile = join(dataDir, "admin-token");
  expect([dataDir, tokenFile].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  const admin = httpClient(() => url, readFileSync(tokenFile, "utf8").trim());
  await admin.patch("/v1/admin/inboxes/default", { undoSeconds: 0 });
  const agent = httpClient(
    () => url,
    (await admin.post("/v1/admin/agents", { name: "deployer" })).body.token,
  );
  const { body: item } = await agent.post("/v1/items", APPROVAL);
  const card = await slack.messageWith(APPROVAL.title);

  expect(await slack.as("U1").click(card, "Approve")).toMatchObject({ acked: true });
  first.child.kill("SIGKILL");
  await first.ended;
  const second = serve();
  url = await addressOf(second);
  expect((await agent.get(`/v1/items/${item.id}`)).body.answer.reply).toBe("approved");
  expect((await admin.get("/v1/admin/inboxes/default")).body.undoSeconds).toBe(0);
  expect((await admin.get("/readyz")).status).toBe(200);

  second.child.kill("SIGTERM");
  const { code, stdout, stderr } = await second.ended;
  expect([code, stderr]).toEqual([0, ""]);
  expect(first.output.stdout + stdout).not.toMatch(/aw[ax]_|xoxb-|xapp-/);
});

test.skipIf(SERVER_URL)(
  "a second process on the embedded database is refused, and told what to do",
  async () => {
    const { dataDir, serve } = await prepare();
    const database = await openDatabase({ dataDir });
    onTestFinished(() => database.close());
    const { code, stderr } = await serve().ended;
    expect([code, stderr]).toEqual([1, expect.stringMatching(/Another Askwire process.*DATABASE_URL/)]);
  },
);

test("with no Slack tokens it says how to get them, and starts nothing", async () => {
  const { slack, serve } = await prepare();
  const { code, stdout, stderr } = await serve({ SLACK_BOT_TOKEN: " ", SLACK_APP_TOKEN: undefined }).ended;
  expect([code, stdout, slack.calls()]).toEqual([1, "", []]);
  expect(stderr).toMatch(/SLACK_BOT_TOKEN is not set.*manifest.yml[^]*SLACK_APP_TOKEN is not set/);
});

test("a token that Slack refuses stops it, and is named but not shown", async () => {
  const { serve } = await prepare();
  const { code, stdout, stderr } = await serve({ SLACK_APP_TOKEN: "xapp-mistyped" }).ended;
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/Slack refused SLACK_APP_TOKEN \(invalid_auth\)/),
  ]);
  expect(stdout + stderr).not.toContain("mistyped");
});

test("a database that cannot be reached stops it, with the setting's name and without its password", async () => {
  const { serve } = await prepare();
  const DATABASE_URL = ["postgres://askwire", `hunter2@127.0.0.1:${await deadPort()}/askwire`].join(":");
  const { code, stdout, stderr } = await serve({ DATABASE_URL }).ended;
  expect([code, stderr]).toEqual([1, expect.stringContaining("DATABASE_URL")]);
  expect(stdout + stderr).not.toContain("hunter2");
});

const ENOUGH = { SLACK_BOT_TOKEN: "xoxb-1", SLACK_APP_TOKEN: "xapp-1" };

test.each([
  ["PORT", "eighty"],
  ["PORT", "70000"],
  ["DATABASE_URL", "mysql://localhost/askwire"],
  ["SLACK_CHANNEL", "#agents"],
  ["SLACK_API_URL", "localhost:8788"],
  ["ASKWIRE_WEBHOOK_ALLOW", "10.0.0.0/8,intranet"],
])("%s=%s is an error that names the setting", (name, value) => {
  expect(() => readSettings({ ...ENOUGH, [name]: value })).toThrow(new RegExp(`^${name} `));
});

test("by default it listens on loopback and allows no private webhook; stray spaces and CRs do no harm", () => {
  expect(readSettings({ ...ENOUGH, SLACK_BOT_TOKEN: " xoxb-1\r", PORT: "", DATABASE_URL: "" })).toMatchObject(
    {
      host: "127.0.0.1",
      port: 8787,
      databaseUrl: undefined,
      webhookAllow: [],
      slack: { botToken: "xoxb-1" },
    },
  );
});
