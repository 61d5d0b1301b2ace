import nock from "nock";
import { afterAll, afterEach, expect, test } from "vitest";
import { APPROVAL, startBot } from "../support/bot.ts";
import { later } from "../support/moves.ts";

afterEach(() => nock.cleanAll());
// Other files run in this process afterwards.
afterAll(() => nock.restore());

/** nock answers the next post in place of the stand-in Slack, which gets every other call. */
async function failOnePost(fail) {
  const bot = await startBot({
    mode: "http",
    settings: { slack: { fetch: (url, init) => fetch(url, init) } },
  });
  const scope = fail(nock(bot.slack.url, { allowUnmocked: true }).post("/api/chat.postMessage"));
  const { body: item } = await bot.agent.post("/v1/items", APPROVAL);
  await expect.poll(() => bot.logs.some(({ cardId }) => cardId === item.id)).toBe(true);
  await expect.poll(() => bot.sql`select from cards where lease is null`).toHaveLength(1);
  expect(scope.isDone()).toBe(true);
  return { bot, item };
}

const searches = (bot) => bot.slack.calls("conversations.history").length;

test.each([
  ["a 500", (post) => post.reply(500)],
  ["a proxy's page with a 200", (post) => post.reply(200, "<html>Sign in</html>")],
  ["an internal_error", (post) => post.reply(200, { ok: false, error: "internal_error" })],
  ["a reset", (post) => post.replyWithError(Object.assign(new Error("reset"), { code: "ECONNRESET" }))],
])("after %s the post may have landed, so history is searched before one more", async (_what, fail) => {
  const { bot, item } = await failOnePost(fail);
  await later(bot, 15);
  await bot.cardOf(item);
  expect([searches(bot), bot.slack.messages().length]).toEqual([1, 1]);
});

test.each([
  ["a 429 with no Retry-After", (post) => post.reply(429)],
  ["a service_unavailable", (post) => post.reply(200, { ok: false, error: "service_unavailable" })],
])("after %s the post did not land, so it is simply made again", async (_what, fail) => {
  const { bot, item } = await failOnePost(fail);
  await later(bot, 15);
  await bot.cardOf(item);
  expect([searches(bot), bot.slack.messages().length]).toEqual([0, 1]);
});

test("a 429 holds back every post until its Retry-After, and no other method", async () => {
  const { bot } = await failOnePost((post) => post.reply(429, "", { "retry-after": "600" }));
  await bot.agent.post("/v1/items", { ...APPROVAL, key: "second", responders: ["U2"] });
  await expect.poll(() => bot.sql`select from cards where due_at > clock_ms() + 500000`).toHaveLength(2);
  expect(bot.slack.calls("chat.postMessage")).toEqual([]);
  expect(bot.slack.calls("users.info")).toHaveLength(1);
});
