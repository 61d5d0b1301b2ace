import { once } from "node:events";
import { createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { startBot } from "../support/bot.ts";

test("a webhook offers only HTTP/1.1, on which we can tell whether a request left", async () => {
  const offered = Promise.withResolvers();
  const receiver = createServer({ ALPNCallback: ({ protocols }) => void offered.resolve(protocols) });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void receiver.close());
  const bot = await startBot({ agent: { webhookUrl: `https://127.0.0.1:${receiver.address().port}/hook` } });
  await bot.slack.as("U1").click((await bot.ask()).card, "Approve");

  expect(await offered.promise).toEqual(["http/1.1"]);
});
