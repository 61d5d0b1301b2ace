// Run by `.ci/check-release` in a project that has Askwire installed. Everything is on loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const ASKWIRE = resolve("node_modules/.bin/askwire");
const LONGEST_MS = 300_000;
const children = [];
process.on("exit", () => children.forEach((child) => child.kill()));
setTimeout(() => assert.fail("The check took too long."), LONGEST_MS).unref();

function start(command, args, env) {
  const child = spawn(command, args, {
    env: { PATH: process.env.PATH, HOME: resolve("home"), ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  children.push(child);
  let output = "";
  let hasEnded = false;
  child.stdout.on("data", (chunk) => (output += chunk));
  const ended = once(child, "close").finally(() => (hasEnded = true));
  return {
    async says(pattern) {
      while (!pattern.test(output) && !hasEnded) await sleep(50);
      assert.match(output, pattern);
      return pattern.exec(output)[1];
    },
    async stop() {
      child.kill();
      assert.deepEqual(await ended, [0, null]);
    },
  };
}

async function expectOk(url, body) {
  const response = await fetch(url, body && { method: "POST", body: JSON.stringify(body) });
  assert.equal(response.status, 200, `${url}: ${await response.text()}`);
}

const sandbox = start(ASKWIRE, ["sandbox", "--port", "0"]);
const page = await sandbox.says(/ASKWIRE_SANDBOX_URL=(\S+)\n/);
const ASKWIRE_URL = await sandbox.says(/ASKWIRE_URL=(\S+)/);
const ASKWIRE_TOKEN = await sandbox.says(/ASKWIRE_TOKEN=(\S+)/);
await expectOk(page);
const user = start(process.execPath, ["user.js"], { ASKWIRE_URL, ASKWIRE_TOKEN });
for (const control of ["Approve", "Send now"]) await expectOk(`${page}/sandbox/click`, { control, wait: 55 });
await user.says(/^approved\n/);
await sandbox.stop();
console.log("askwire sandbox runs, and a typed askwire/client program got its approval");

const { startSlack } = await import(resolve("node_modules/askwire/dist/src/sandbox/slack.js"));
const slack = await startSlack();
const settings = {
  SLACK_API_URL: slack.apiUrl,
  SLACK_BOT_TOKEN: slack.botToken,
  SLACK_APP_TOKEN: slack.appToken,
  SLACK_CHANNEL: "C1",
};
const server = start(ASKWIRE, ["serve"], { ...settings, PORT: "0" });
const url = await server.says(/listening at (http:[^"]+)"/);
for (const path of ["/readyz", "/docs"]) await expectOk(url + path);
await start(ASKWIRE, ["doctor"], { ...settings, PORT: new URL(url).port }).says(/No problems found/);
await server.stop();
await slack.close();
console.log("askwire serve runs, and askwire doctor finds it well");
