import { expect, test } from "vitest";
import { labelsOf, textOf } from "../../../src/sandbox/slack.ts";
import { held, startRig, times } from "./rig.ts";

const ANSWER = "approved";
const ACK = /POST \/v1\/deliveries\/.*\/ack/;

/** What holds for every runtime. It runs against the fakes, and against the real ones. */
export function keepsEveryPromise(install) {
  async function started(script, args = []) {
    const rig = await startRig(install);
    rig.model.continueWith(...script(rig.moves));
    const runner = await rig.run(args);
    await rig.starter.command("/askwire start Ship the okapi release");
    return { rig, runner, bot: rig.bot, card: await rig.card(/okapi/) };
  }
  const answersIn = (transcript) => times(transcript, new RegExp(`\\(U1\\) ${ANSWER}`));

  test("started from Slack, it asks, and the model sees the answer once, though the session rested between", async () => {
    const { rig, bot, card } = await started(
      ({ post }) => [post, { say: "I have asked." }, { say: "Shipped." }],
      ["--idle", "0"],
    );
    await rig.says(card, "I have asked.");
    await bot.shows(card, /Running/);
    await rig.starter.click(await rig.card(/Deploy api/), "Approve");
    await rig.says(card, "Shipped.");

    const transcript = await rig.finalTranscript(card);
    expect(times(transcript, "Ship the okapi release")).toBe(1);
    expect(answersIn(transcript)).toBe(1);
    expect(JSON.stringify(rig.model.turns[0].body)).toContain("The repository is acme/api");
    expect(JSON.stringify(rig.model.turns[0].body)).not.toMatch(/aardvark|edit_plan/);
    expect(times(rig.thread(card), "I have asked.")).toBe(1);
    await rig.drained();
  });

  test.for(["during the turn", "after the turn"])(
    "killed between hand-off and acknowledgement, %s, it still shows the model the answer once",
    async (when) => {
      const step = held({ say: "Shipped." });
      const { rig, runner, card } = await started(({ post }) => [post, { say: "I have asked." }, step]);
      await rig.says(card, "I have asked.");
      await rig.drained();
      const unacknowledged = rig.gate.loseRequest(ACK);
      await rig.starter.click(await rig.card(/Deploy api/), "Approve");
      await unacknowledged;
      await rig.turn(3);
      if (when === "after the turn") {
        step.release();
        await rig.says(card, "Shipped.");
      }
      await runner.kill();
      expect(await rig.bot.allMail()).toHaveLength(1);

      await rig.run();
      await rig.drained();
      step.release();
      await rig.says(card, /Shipped|Finished/);
      expect(answersIn(await rig.finalTranscript(card))).toBe(1);
    },
  );

  test("killed before it has acknowledged a start, it does not start twice", async () => {
    const rig = await startRig(install);
    const runner = await rig.run();
    const unacknowledged = rig.gate.loseRequest(ACK);
    const { card } = await rig.bot.start();
    await unacknowledged;
    await runner.kill();
    await rig.run();
    await rig.says(card, "Finished.");
    expect(times(await rig.finalTranscript(card), "aardvark")).toBe(1);
    expect(JSON.stringify(rig.model.turns.at(-1).body)).toContain("write it into the plan");
  });

  test("a permission prompt is a card for the starter alone, and its answer is no message", async () => {
    const { rig, card } = await started(({ guarded }) => [guarded, guarded, { say: "Deployed." }]);
    const first = await rig.card(/touch deployed/);
    await rig.bot.slack.as("U2").click(first, "Approve");
    await rig.starter.click(first, "Decline");
    await rig.turn(2);
    expect(rig.hasDeployed()).toBe(false);

    await expect.poll(async () => (await rig.card(/touch deployed/)).ts).not.toBe(first.ts);
    await rig.starter.click(await rig.card(/touch deployed/), "Approve");
    await rig.says(card, "Deployed.");
    expect(rig.hasDeployed()).toBe(true);
    expect(await rig.finalTranscript(card)).not.toContain("prompt.");
    expect(textOf(rig.bot.slack.current(first))).toMatch(/Declined/);
    await rig.drained();
  });

  test("the runtime's own question is a card, and a reply in the thread is not taken for its answer", async () => {
    const { rig, card } = await started(({ question }) => [question]);
    const asked = await rig.card(/Which region/);
    await rig.starter.reply(card, "Mind the quota");
    await rig.starter.click(asked, "Asia");
    expect((await rig.turn(2)).result).toContain("Asia");
    expect(times(await rig.finalTranscript(card), "Mind the quota")).toBe(1);
  });

  test("a prompt that nobody answers ends the turn, allows nothing, and the session goes on", async () => {
    const { rig, bot, card } = await started(({ guarded }) => [guarded], ["--prompt-timeout", "10m"]);
    await rig.card(/touch deployed/);
    await bot.advance(601);
    await bot.admin.patch("/v1/admin/inboxes/default", {});
    await rig.says(card, /Nobody answered in time/);
    await rig.finalTranscript(card);
    expect(rig.hasDeployed()).toBe(false);
    expect(rig.thread(card)).not.toMatch(/failed/);
  });

  test("killed at a prompt, it leaves exactly one card that decides", async () => {
    const { rig, runner, card } = await started(({ guarded }) => [guarded]);
    await rig.card(/touch deployed/);
    rig.model.continueWith(
      ...Array(3).fill(({ news }) => (/restarted/.test(news) ? rig.moves.guarded : { say: "Done." })),
    );
    await runner.kill();
    await rig.run();
    const open = () => rig.bot.slack.messages().filter((message) => labelsOf(message).includes("Approve"));
    if (rig.moves.guarded.call === "Bash") await rig.card(/was restarted/);
    await expect.poll(open).toHaveLength(1);
    await rig.starter.click(open()[0], "Approve");
    await rig.says(card, "Done.");
    expect(rig.hasDeployed()).toBe(true);
  });

  test("Stop ends the session in the runtime, and takes its prompt back", async () => {
    const { rig, bot, runner, card } = await started(({ guarded }) => [guarded]);
    const prompt = await rig.card(/touch deployed/);
    expect(await rig.isLive()).toBe(true);
    await rig.starter.click(await bot.shows(card, /Running/), "Stop");
    await expect.poll(() => runner.output).toMatch("Ended.");
    await expect.poll(() => labelsOf(bot.slack.current(prompt))).toEqual([]);
    await bot.shows(card, /stopped by @U1/);
    await expect.poll(() => rig.isLive()).toBe(false);
    expect(rig.hasDeployed()).toBe(false);
    await rig.drained();
  });

  test("a session that the runtime no longer has is reported ended", async () => {
    const { rig, bot, runner, card } = await started(() => []);
    await rig.says(card, "Finished.");
    await rig.drained();
    await runner.kill("SIGTERM");
    await rig.forget();
    await rig.starter.reply(card, "Still there?");
    await rig.run();
    await bot.shows(card, /Ended/);
    await rig.says(card, /no longer has|has ended/);
  });
}

export function outlivesLostReceipts(install) {
  test("killed before eve's receipt arrives, it sends a start and a reply again, and eve runs each once", async () => {
    const rig = await startRig(install);
    let runner = await rig.run();
    async function crashDuring(route, act) {
      const lost = rig.eveGate.loseAnswer(route);
      const turns = rig.model.turns.length;
      const result = await act();
      await lost;
      await rig.turn(turns + 1);
      await runner.kill();
      runner = await rig.run();
      await rig.drained();
      return result;
    }
    const { card } = await crashDuring(/POST .*session$/, () => rig.bot.start({ task: "Fix it" }));
    await rig.says(card, "Finished.");
    await crashDuring(/POST .*session\/\w+$/, () => rig.starter.reply(card, "Use pnpm"));

    const transcript = await rig.finalTranscript(card);
    expect([times(transcript, "Fix it"), times(transcript, "Use pnpm")]).toEqual([1, 1]);
    expect(rig.model.turns).toHaveLength(3);
    await expect.poll(() => times(rig.thread(card), "Finished.")).toBe(3);
  });
}
