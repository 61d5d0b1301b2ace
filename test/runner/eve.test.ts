import { expect, test } from "vitest";
import { fakeEve } from "./support/fakes.ts";
import { keepsEveryPromise, outlivesLostReceipts } from "./support/promises.ts";
import { startRig } from "./support/rig.ts";

keepsEveryPromise(fakeEve);
outlivesLostReceipts(fakeEve);

test("a message that eve rejects is reported, and the session goes on; a rejected task fails it", async () => {
  const rig = await startRig(fakeEve);
  await rig.run();
  const { card } = await rig.bot.start({ task: "Fix it" });
  await rig.says(card, "Finished.");
  rig.eve.answerWith = () => 400;
  await rig.starter.reply(card, "Odd words");
  await rig.says(card, /did not get that message.*Not today/);
  await rig.bot.shows((await rig.bot.start({ task: "Odd task" })).card, /Failed[^]*Not today/);
  rig.eve.answerWith = () => undefined;
  expect(await rig.finalTranscript(card)).not.toContain("Odd words");
});

test("with the wrong credentials for eve the runner says so at once", async () => {
  const rig = await startRig(fakeEve);
  const runner = rig.launch([], { EVE_AUTHORIZATION: "Bearer wrong" });
  expect(await runner.exited).toBe(1);
  expect(runner.output).toMatch(/401.*EVE_AUTHORIZATION/);
});
