import { expect } from "vitest";
import { textOf } from "../../../src/sandbox/slack.ts";
import { startModel } from "../../real-agents/support/model.ts";
import { botWithStarters } from "../../sessions/support.ts";
import { startGate } from "./serve.ts";

export const times = (text, part) => text.split(part).length - 1;

/** A model's step that is taken when the test says so. */
export function held(move = { say: "Let go." }) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  return Object.assign(() => released.then(() => move), { release });
}

/**
 * A bot, a scripted model, and one runtime. `install(bot, model)` gives `{args, start, moves, …}`: the runner's
 * arguments, a way to start the command, and the model's moves in that runtime's terms.
 */
export async function startRig(install, botOptions = {}) {
  const bot = await botWithStarters(botOptions);
  const model = await startModel();
  const gate = await startGate(bot.url);
  const runtime = await install(bot, model);
  const launch = (args = [], env = {}) =>
    runtime.start(["run", ...runtime.args, ...args], {
      ASKWIRE_URL: gate.url,
      ASKWIRE_TOKEN: bot.agent.token,
      ...env,
    });
  const find = (pattern) => bot.slack.messages().findLast((message) => textOf(message).match(pattern));
  const thread = (card) => bot.slack.thread(card).map(textOf).join("\n");

  return {
    ...runtime,
    bot,
    model,
    gate,
    launch,
    thread,
    starter: bot.slack.as("U1"),

    /** Starts `askwire run`, and waits until it is ready. */
    async run(args?, env?) {
      const runner = launch(args, env);
      await expect.poll(() => runner.output).toMatch("is ready");
      return runner;
    },
    async card(pattern) {
      await expect.poll(() => find(pattern) ?? bot.slack.messages().map(textOf)).toHaveProperty("ts");
      return find(pattern);
    },
    async turn(count) {
      await expect.poll(() => model.turns.length).toBeGreaterThanOrEqual(count);
      return model.turns[count - 1];
    },
    /** Waits for an open item, and has the starter answer it by token. */
    async answerNext(reply) {
      const open = async () =>
        (await bot.agent.get("/v1/items?session=*")).body.items.find(({ status }) => status === "open");
      await expect.poll(open).toBeDefined();
      const { id } = await open();
      await (
        await bot.tokenOf("U1")
      ).post(`/v1/items/${id}/answer`, { revision: 1, clientKey: id, ...reply });
    },
    says: (card, pattern) => expect.poll(() => thread(card)).toMatch(pattern),
    drained: () => expect.poll(() => bot.allMail()).toEqual([]),

    /** Has the starter say one more thing, and gives all that the model has seen once it has answered that. */
    async finalTranscript(card) {
      await bot.slack.as("U1").reply(card, "Last words");
      const last = () => model.turns.find(({ news }) => news.includes("Last words"));
      await expect.poll(last).toBeDefined();
      return last().transcript;
    },
  };
}
