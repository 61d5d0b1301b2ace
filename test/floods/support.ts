import { expect } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL, startBot } from "../support/bot.ts";

/** A bot that paces itself, against a Slack that enforces its documented limits. */
export async function pacedBot({ rules = {}, ...options } = {}) {
  const bot = await startBot({
    ...options,
    rules: { maxOpen: 10_000, postsPerMinute: 100_000, ...rules },
    settings: { slack: { pace: true } },
    slack: { rateLimits: true },
  });
  let keys = 0;

  async function post(fields = {}, by = bot.agent) {
    const { status, body } = await by.post("/v1/items", { ...APPROVAL, key: `k${++keys}`, ...fields });
    expect(status, body.detail).toBe(201);
    return body;
  }

  /** Runs `work` while this bucket of the budget is shut, so that what it causes queues up. */
  async function whileShut(bucket, work) {
    await bot.sql`insert into slack_budget (bucket, blocked_until) values (${bucket}, clock_ms() + 600000)
      on conflict (bucket) do update set blocked_until = excluded.blocked_until`;
    const result = await work();
    await bot.sql`delete from slack_budget`;
    return result;
  }

  /** Posts these asks as one flood, and waits for a digest of all that are not urgent. */
  async function flood(asks, inDigest = asks.length) {
    const items = await whileShut("chat.postMessage", async () => {
      const posted = [];
      for (const { by, ...fields } of asks) posted.push(await post(fields, by));
      // The last few would otherwise be left to cards of their own.
      for (let filler = 0; (await ownCards()) > asks.length - inDigest; filler++) {
        const { id } = await post({ title: "Filler", priority: "low" });
        await bot.agent.post(`/v1/items/${id}/close`, { reason: "Filler" });
        expect(filler).toBeLessThan(100);
      }
      return posted;
    });
    const digest = await bot.slack.messageWith("Digest");
    return { items, digest: await bot.shows(digest, `${inDigest} asks are waiting`) };
  }
  const ownCards = async () => (await bot.sql`select from cards where kind = 'item' and ts is null`).count;

  const titles = () => bot.slack.messages().map((message) => textOf(message).split("\n")[1]);
  return Object.assign(bot, { post, whileShut, flood, titles });
}

export const times = (count, fields = {}) => Array.from({ length: count }, () => fields);
