import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";

async function metricsOf(bot) {
  const { body, headers } = await bot.admin.get("/metrics");
  expect(headers.get("content-type")).toMatch(/^text\/plain/);
  const samples = body.split("\n").filter((line) => line.startsWith("askwire_"));
  return Object.fromEntries(samples.map((line) => [line.split(" ")[0].slice(8), Number(line.split(" ")[1])]));
}

test("metrics count what is open, how long answers take, what is behind, 429s and parked waits", async () => {
  const bot = await startBot();
  const answered = await bot.ask({ key: "answered" });
  const open = await bot.ask({ key: "open" });
  void bot.read(open.item, "?wait=55").catch(() => {});
  await bot.advance(100);
  const limited = bot.slack.faults.rateLimit("chat.update", { retryAfter: 600 });
  await bot.slack.as("U1").click(answered.card, "Approve");
  await limited.reached;

  await expect
    .poll(() => metricsOf(bot))
    .toMatchObject({
      open_items: 1,
      delivery_backlog: 1,
      webhook_backlog: 0,
      card_backlog: 1,
      parked_waits: 1,
      'time_to_answer_seconds_bucket{le="60"}': 0,
      'time_to_answer_seconds_bucket{le="300"}': 1,
      'slack_rate_limited_total{method="chat.update"}': 1,
    });
  expect((await metricsOf(bot)).oldest_open_item_age_seconds).toBeGreaterThanOrEqual(100);
});

test.each(["socket", "http"])(
  "in %s mode /readyz fails while Slack is out of reach, and /healthz does not",
  async (mode) => {
    const bot = await startBot({ mode });
    bot.expectsTrouble = true;
    const statusOf = async (path) => (await bot.as().get(path)).status;
    expect(await statusOf("/readyz")).toBe(200);
    const outage = bot.slack.faults.outage();
    await expect.poll(() => statusOf("/readyz")).toBe(503);
    expect(await statusOf("/healthz")).toBe(200);
    outage.clear();
    await expect.poll(() => statusOf("/readyz")).toBe(200);
  },
);
