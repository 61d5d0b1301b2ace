import { expect, test } from "vitest";
import { fakeClaude, isRunning } from "./support/fakes.ts";
import { keepsEveryPromise } from "./support/promises.ts";
import { held, startRig, times } from "./support/rig.ts";

keepsEveryPromise(fakeClaude);

test("the child gets the task only as data, the runner's folder, and none of the server's secrets", async () => {
  const rig = await startRig(fakeClaude, { rules: { repository: "../../etc" } });
  const secrets = {
    SLACK_SIGNING_SECRET: "hush-1",
    ASKWIRE_ADMIN_TOKEN: "hush-2",
    DATABASE_URL: "postgres://hush-3",
    PGPASSWORD: "hush-4",
    RENAMED: "xoxb-hush-5",
  };
  await rig.run(["--", "--model", "small"], { ...secrets, ANTHROPIC_API_KEY: "its own" });
  const task = `--help $(touch okapi); "okapi"`;
  await rig.bot.start({ task });
  expect((await rig.turn(1)).news).toContain(task);

  const [launch] = rig.launches();
  expect(launch).toMatchObject({ cwd: rig.project, env: { ANTHROPIC_API_KEY: "its own" } });
  expect(launch.argv.slice(2, 4)).toEqual(["--model", "small"]);
  expect(JSON.stringify(launch)).not.toMatch(/hush|okapi|awa_/);
});

test("an acknowledged message that was still queued in a killed process is sent again", async () => {
  const rig = await startRig(fakeClaude);
  rig.model.continueWith(held());
  await rig.run();
  const { card } = await rig.bot.start({ task: "Fix it" });
  await rig.turn(1);
  await rig.starter.reply(card, "Use pnpm");
  await rig.drained();
  process.kill(rig.launches()[0].pid, "SIGKILL");
  await rig.says(card, "Finished.");
  const transcript = await rig.finalTranscript(card);
  expect([times(transcript, "Fix it"), times(transcript, "Use pnpm")]).toEqual([1, 1]);
});

test("a runner that is told to stop ends its children, and carries on with their turns when it is back", async () => {
  const rig = await startRig(fakeClaude);
  rig.model.continueWith(held());
  const runner = await rig.run();
  const { card } = await rig.bot.start({ task: "Fix it" });
  await rig.turn(1);
  expect(await runner.kill("SIGTERM")).toBe(0);
  expect(isRunning(rig.launches()[0].pid)).toBe(false);
  await rig.run();
  expect((await rig.turn(2)).news).toContain("restarted");
  await rig.says(card, "Finished.");
});

test("a killed runner's child is ended before its session is resumed", async () => {
  const rig = await startRig(fakeClaude);
  rig.model.continueWith(held());
  const runner = await rig.run();
  await rig.bot.start({ task: "Fix it" });
  await rig.turn(1);
  await runner.kill();
  const [{ pid }] = rig.launches();
  expect(isRunning(pid)).toBe(true);
  await rig.run();
  await rig.turn(2);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("a Claude Code that keeps failing puts its reason on the card", async () => {
  const rig = await startRig(fakeClaude);
  await rig.run(["--", "--bad-flag"]);
  const { card } = await rig.bot.start({ task: "Fix it" });
  await rig.bot.shows(card, /Failed[^]*unknown option '--bad-flag'/);
  expect(rig.launches()).toHaveLength(3);
});

test("without Claude Code the runner says so, and claims nothing", async () => {
  const rig = await startRig(fakeClaude);
  const { name } = await rig.bot.start({ task: "Fix it" });
  const runner = rig.launch(["--command", "./missing"]);
  expect(await runner.exited).toBe(1);
  expect(runner.output).toMatch(/could not be run.*--command/);
  expect((await rig.bot.agent.get(`/v1/sessions/${name}`)).body.state).toBe("waiting");
});
