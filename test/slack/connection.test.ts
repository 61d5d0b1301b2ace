import { expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { startBot } from "../support/bot.ts";

test("a private word that is on its way when the server stops still arrives", async () => {
  const bot = await startBot({ rules: { undoSeconds: 60 } });
  const { card } = await bot.ask();
  const person = bot.slack.as("U1");
  bot.slack.faults.rateLimit("chat.update", { retryAfter: 60 });
  await person.click(card, "Approve");
  await bot.stop();
  expect(person.notices().map(textOf)).toEqual([expect.stringMatching(/recorded and held/)]);
});

test("an app-level token without its scope stops the server from starting", async () => {
  const bot = await startBot();
  bot.expectsTrouble = true;
  bot.slack.faults.slackError("apps.connections.open", "missing_scope");
  await expect(bot.restart()).rejects.toThrow(/refused SLACK_APP_TOKEN \(missing_scope\).*connections:write/);
});
