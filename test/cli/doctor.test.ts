import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { SlackChecks } from "../../src/slack/checks.ts";
import { neededScopes } from "../../src/slack/manifest.ts";
import { socketAddress } from "../../src/slack/socket-address.ts";
import { countSockets } from "../../src/slack/socket-count.ts";
import { deadPort } from "../support/command.ts";
import { SERVER_URL } from "../support/database.ts";
import { newMachine, run, runningMachine, tokensOf } from "./installation.ts";

const doctor = ({ slack, env }, changes = {}) => run(["doctor"], { ...env, ...tokensOf(slack), ...changes });

function checksOn(slack) {
  const checks = new SlackChecks(slack.botToken, slack.apiUrl);
  onTestFinished(() => checks.close());
  return checks;
}

/** Calls `act` in the instant that Slack has greeted this many sockets. */
function atGreeting(slack, sockets, act) {
  return new Promise((resolve) => {
    slack.workspace.on("change", function look() {
      if (slack.openSockets !== sockets) return;
      slack.workspace.off("change", look);
      resolve(act());
    });
  });
}

test("a sound install passes, with each replica counted as ours; one more socket is a second install", async () => {
  const machine = await runningMachine();
  const { bot, slack } = machine;
  if (SERVER_URL) await bot.replica();
  const sound = await doctor(machine, { ASKWIRE_URL: bot.url, ASKWIRE_TOKEN: bot.agent.token });
  expect(sound.stdout).toMatch(/#agents[^]*open, and no second install[^]*token +accepted at[^]*No problems/);
  expect([sound.code, slack.calls("chat.postMessage")]).toEqual([0, []]);

  const url = await socketAddress(checksOn(slack).web, slack.appToken);
  new WebSocket(url).on("error", () => {});
  const { code, stdout } = await doctor(machine);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/FAIL +Sockets.*second install.*\n +Fix: Stop it/),
  ]);
});

test("an agent whose only inbox was deleted is named, with the fix", async () => {
  const machine = await runningMachine();
  const { admin } = machine.bot;
  await admin.post("/v1/admin/agents", { name: "revoked" });
  await admin.delete("/v1/admin/inboxes/default");
  await admin.delete("/v1/admin/agents/revoked");
  expect((await doctor(machine)).stdout).toMatch(/Agent deployer .*no inbox.*\n +Fix: Run askwire setup/);

  await admin.put("/v1/admin/inboxes/default", { channel: "C1" });
  const { code, stdout } = await doctor(machine);
  expect(stdout).toMatch(
    /FAIL +Agent deployer .*\n.*askwire agent set deployer --inboxes[^]*1 problem found/,
  );
  expect(code).toBe(1);
});

test("a click that Slack sends to the counting socket is taken all the same", async () => {
  const machine = await runningMachine();
  const { bot, slack } = machine;
  const asks = [await bot.ask({ key: "one" }), await bot.ask({ key: "two" })];
  // The stand-in takes the sockets in turn, so each gets one.
  const clicks = atGreeting(slack, 2, () =>
    Promise.all(asks.map(({ card }) => slack.as("U1").click(card, "Approve"))),
  );
  expect((await doctor(machine)).code).toBe(0);
  expect(await clicks).toMatchObject([{ acked: true }, { acked: true }]);
  for (const { item } of asks) expect((await bot.read(item)).status).toBe("answered");
});

test("counting acknowledges nothing by itself, so Slack sends an event again", async () => {
  const { slack } = await newMachine();
  const received = [];
  const sent = atGreeting(slack, 1, () => slack.send("events_api", { type: "event_callback" }));
  const count = await countSockets(checksOn(slack).web, slack.appToken, async (body) => received.push(body));
  expect([count, received]).toEqual([{ open: 0, appId: "A1" }, [{ type: "event_callback" }]]);
  expect(await sent).toMatchObject({ acked: false });
});

test("a missing scope, a channel without the bot and a bad app token each get their fix; nothing is created", async () => {
  const machine = await newMachine({ scopes: neededScopes().filter((scope) => scope !== "files:write") });
  machine.slack.directory.addChannel({ id: "C2", name: "deploys", botInvited: false });
  const { code, stdout } = await doctor(machine, { SLACK_CHANNEL: "C2", SLACK_APP_TOKEN: "xapp-mistyped" });
  expect(stdout).toMatch(/lacks files:write\.\n.*reinstall/);
  expect(stdout).toMatch(/not in #deploys\.\n.*\/invite @askwire/);
  expect(stdout).toMatch(/app-level token \(invalid_auth\)\.\n.*connections:write[^]*3 problems/);
  expect([code, readdirSync(machine.env.ASKWIRE_DATA_DIR)]).toEqual([1, []]);
});

test("the environment wins over kept settings; a bad token and a dead database are named, not shown", async () => {
  const machine = await newMachine();
  const DATABASE_URL = ["postgres://askwire", `hunter2@127.0.0.1:${await deadPort()}/askwire`].join(":");
  const kept = `SLACK_BOT_TOKEN=${machine.slack.botToken}\r\nDATABASE_URL="${DATABASE_URL}"\r\n`;
  writeFileSync(join(machine.env.ASKWIRE_DATA_DIR, "settings.env"), `\ufeff${kept}`, { mode: 0o644 });
  const { code, stdout } = await doctor(machine, { SLACK_BOT_TOKEN: "xoxb-mistyped" });
  expect(stdout).toMatch(/Other users may read[^]*overrides SLACK_BOT_TOKEN\n/);
  expect(stdout).toMatch(/DATABASE_URL cannot be used.*\n.*PostgreSQL is running/);
  expect(stdout).toMatch(/bot token \(invalid_auth\)\.\n.*OAuth & Permissions[^]*Sockets +not counted/);
  expect([code, stdout]).toEqual([1, expect.not.stringMatching(/hunter2|mistyped/)]);
});

test("tokens of two apps are told apart, and Slack's own trouble is not blamed on a token", async () => {
  const { slack } = await newMachine();
  const checks = checksOn(slack);
  await checks.botToken();
  expect([await checks.sameApp("A1"), String(await checks.sameApp("A2"))]).toEqual([
    undefined,
    expect.stringContaining("of the app A2"),
  ]);
  slack.faults.outage();
  expect(await checks.botToken()).toMatchObject({ what: "Slack gave no usable answer (http_503)." });
});
