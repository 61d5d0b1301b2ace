import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { slackIdIn, unwrapped } from "../../src/cli/setup/pasted.ts";
import { textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL } from "../support/bot.ts";
import { startCommand } from "../support/command.ts";
import { httpClient } from "../support/http.ts";
import { newDatabase, newMachine, run, runningMachine, tokensOf } from "./installation.ts";

const TEST_ASK = "Does Askwire work here?";
const lines = (...answers) => answers.map((answer) => `${answer}\r\n`).join("");
const keptIn = (env) => join(env.ASKWIRE_DATA_DIR, "settings.env");
const SLOW = { timeout: 50_000 };

test("from nothing it gets to an answered card, and serve then needs no settings", async () => {
  const { slack, env } = await newMachine({}, await newDatabase());
  const { child, output, ended } = startCommand(["setup"], env);
  child.stdin.write(
    lines(` "${slack.botToken}" `, slack.appToken, "https://acme.slack.com/archives/C1", "", "U2"),
  );
  await expect.poll(() => output.stderr || output.stdout, SLOW).toContain("Press Approve");
  const card = await slack.messageWith(TEST_ASK);
  await slack.as("U1").click(card, "Approve");
  await expect.poll(() => JSON.stringify(slack.current(card))).toContain("Send now");
  await slack.as("U1").click(slack.current(card), "Send now");

  const { code, stdout, stderr } = await ended;
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(
    /manifest_json=[^]*#agents[^]*my-agent, owned by Reviewer[^]*approved it[^]*askwire serve/,
  );
  expect(stdout).not.toMatch(/x(oxb|app)-sandbox/);
  expect(statSync(keptIn(env)).mode & 0o777).toBe(0o600);

  const server = startCommand(["serve"], {
    ASKWIRE_DATA_DIR: env.ASKWIRE_DATA_DIR,
    SLACK_API_URL: slack.apiUrl,
  });
  await expect.poll(() => server.output.stderr || server.output.stdout, SLOW).toContain(`:${env.PORT}`);
  const [, url, token] = /ASKWIRE_URL=(\S+) ASKWIRE_TOKEN=(\S+)/.exec(stdout);
  expect((await httpClient(() => url, token).get("/v1/deliveries?session=*")).body).toEqual({
    deliveries: [],
  });
}, 120_000);

test("run again beside a running server, it keeps the tokens, the rules and the agent's token", async () => {
  const { bot, slack, env } = await runningMachine({ rules: { quorum: 2 } });
  slack.directory.addChannel({ id: "C2", name: "deploys" });
  const first = await run(["setup"], env, lines(slack.botToken, slack.appToken, "#Deploys"));
  expect([first.code, first.stderr]).toEqual([0, ""]);
  const again = await run(["setup"], env);
  expect([again.code, again.stderr]).toEqual([0, ""]);

  expect(slack.messages("C2").filter((card) => textOf(card).includes(TEST_ASK))).toHaveLength(2);
  expect((await bot.admin.get("/v1/admin/inboxes/default")).body).toMatchObject({ channel: "C2", quorum: 2 });
  expect((await bot.admin.get("/v1/admin/agents")).body.agents).toMatchObject([
    { name: "deployer", owner: "U1" },
  ]);
  expect((await bot.agent.get("/v1/sessions")).status).toBe(200);
});

test("a kept agent gets the inbox if it has none, and otherwise keeps its own", async () => {
  const { bot, slack, env } = await runningMachine();
  const setUp = async () => (await run(["setup"], { ...env, ...tokensOf(slack) }, lines("C1"))).code;
  await bot.admin.delete("/v1/admin/inboxes/default");
  expect(await setUp()).toBe(0);
  expect((await bot.agent.post("/v1/items", APPROVAL)).status).toBe(201);

  await bot.admin.put("/v1/admin/inboxes/deploys", { channel: "C1" });
  await bot.admin.patch("/v1/admin/agents/deployer", { inboxes: ["deploys"] });
  expect(await setUp()).toBe(0);
  expect((await bot.admin.get("/v1/admin/agents")).body.agents).toMatchObject([{ inboxes: ["deploys"] }]);
});

test("a piped answer that fails stops it with the fix, and what had passed is kept", async () => {
  const { slack, env } = await runningMachine();
  slack.directory.addChannel({ id: "C2", name: "deploys", botInvited: false });
  const swapped = await run(["setup"], env, lines(slack.appToken, slack.botToken));
  expect([swapped.code, swapped.stderr]).toEqual([1, expect.stringMatching(/not a bot token.*OAuth/)]);

  const uninvited = await run(
    ["setup"],
    { ...env, SLACK_BOT_TOKEN: slack.botToken },
    lines(slack.appToken, "C2"),
  );
  expect([uninvited.code, uninvited.stderr]).toEqual([1, expect.stringMatching(/not in #deploys.*\/invite/)]);
  expect(readFileSync(keptIn(env), "utf8")).toContain(slack.appToken);
});

test("another server on its port is found before any question", async () => {
  const { slack, env } = await runningMachine();
  const { code, stdout, stderr } = await run(["setup"], {
    ...env,
    ...tokensOf(slack),
    ASKWIRE_ADMIN_TOKEN: "other",
  });
  expect([code, stdout, stderr]).toEqual([1, "", expect.stringContaining("choose another PORT")]);
});

test("--http gives the app its request URLs, and keeps a signing secret", async () => {
  const { slack, env } = await runningMachine({ mode: "http" });
  const answers = lines(slack.botToken, slack.signingSecret);
  const { code, stdout } = await run(["setup", "--http", "https://askwire.example.com/"], env, answers);
  const { settings, features } = JSON.parse(decodeURIComponent(/manifest_json=(\S+)/.exec(stdout)[1]));
  const request_url = "https://askwire.example.com/slack/events";
  expect([code, features.slash_commands[0].url]).toEqual([0, request_url]);
  expect(settings).toMatchObject({
    socket_mode_enabled: false,
    interactivity: { request_url },
    event_subscriptions: { request_url },
  });
  expect(readFileSync(keptIn(env), "utf8")).toContain(`SLACK_SIGNING_SECRET='${slack.signingSecret}'`);
});

test.each([
  " 'C0123AB' ",
  "“C0123AB”\u200b",
  'export SLACK_CHANNEL="C0123AB"',
  "<#C0123AB|agents>",
  "https://acme.slack.com/archives/C0123AB/p1700000000000100?thread_ts=1.2&cid=C0123AB",
  "https://app.slack.com/client/T0999/C0123AB",
  "slack://channel?team=T0999&id=C0123AB",
])("%s is read as the id", (pasted) => {
  expect(slackIdIn(unwrapped(pasted))).toBe("C0123AB");
});
