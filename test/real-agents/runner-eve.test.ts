import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { EVE_MOVES } from "../runner/support/moves.ts";
import { keepsEveryPromise, outlivesLostReceipts } from "../runner/support/promises.ts";
import { startRig } from "../runner/support/rig.ts";
import { startGate } from "../runner/support/serve.ts";
import { buildEveAgent, EVE_ENV } from "./support/eve.ts";
import { ASKWIRE, newMachine } from "./support/machine.ts";

/** Free, since the network namespace is these tests' own. */
const EVE_URL = "http://127.0.0.1:2000";
const authorization = `Basic ${btoa(`askwire:${EVE_ENV.EVE_PASSWORD}`)}`;
const askwireTool = (name, input = {}) => ({ call: "eve__tool", input: { name: `askwire__${name}`, input } });

let agent;
afterAll(() => agent?.remove());

async function realEve(bot, model) {
  const machine = newMachine();
  agent ??= await buildEveAgent(machine);
  const deployed = join(machine.project, "deployed");
  const server = machine.start(process.execPath, [agent.server], {
    ...EVE_ENV,
    HOST: "127.0.0.1",
    PORT: new URL(EVE_URL).port,
    ASKWIRE_URL: bot.url,
    ASKWIRE_TOKEN: bot.agent.token,
    MODEL_URL: model.url,
    DEPLOYED_FILE: deployed,
  });
  await expect
    .poll(() =>
      fetch(`${EVE_URL}/eve/v1/health`).then(
        ({ ok }) => ok,
        () => server.output,
      ),
    )
    .toBe(true);
  const eveGate = await startGate(EVE_URL);
  const call = async (method, action) => {
    const [path] = /\/eve\/v1\/session\/wrun_\w+/.exec(eveGate.requests.join());
    return (await fetch(EVE_URL + path + action, { method, headers: { authorization } })).text();
  };
  return {
    args: ["eve", "--url", eveGate.url],
    start: (args, env) =>
      machine.start(process.execPath, [ASKWIRE, ...args], { EVE_AUTHORIZATION: authorization, ...env }),
    eveGate,
    moves: { ...EVE_MOVES, post: askwireTool("post_to_inbox", EVE_MOVES.post.input) },
    hasDeployed: () => existsSync(deployed),
    isLive: async () => !/session\.ended|session_expired/.test(await call("GET", "/stream?follow=false")),
    forget: () => call("POST", "/end"),
  };
}

keepsEveryPromise(realEve);
outlivesLostReceipts(realEve);

test("a session on the plan can edit it, and has no tool that waits", async () => {
  const rig = await startRig(realEve);
  rig.model.continueWith(
    askwireTool("edit_plan", { revision: 1, replace: "small", text: "tiny" }),
    askwireTool("wait_for_answer", { id: "itm_1", revision: 1 }),
  );
  await rig.run();
  await rig.says((await rig.bot.start()).card, "Finished.");
  expect((await rig.bot.admin.get("/v1/admin/inboxes/default")).body.plan).toContain("module tiny");
  expect(rig.model.turns[2].result).not.toContain("no such item");
});

test("with the wrong credentials the runner says so at once", async () => {
  const runner = (await startRig(realEve)).launch([], { EVE_AUTHORIZATION: "Bearer wrong" });
  expect(await runner.exited).toBe(1);
  expect(runner.output).toMatch("EVE_AUTHORIZATION");
});

test("the note on a refusal or an approval reaches the model", async () => {
  const rig = await startRig(realEve);
  rig.model.continueWith(rig.moves.guarded, rig.moves.guarded);
  await rig.run();
  const { card } = await rig.bot.start({ task: "Fix it" });
  await rig.answerNext({ reply: "declined", note: "Not on a Friday" });
  expect((await rig.turn(2)).result).toContain("Not on a Friday");
  await rig.answerNext({ reply: "approved", note: "Only this once" });
  await rig.says(card, "Finished.");
  expect(rig.hasDeployed()).toBe(true);
  expect(rig.model.turns[2].transcript).toContain("Only this once");
});
