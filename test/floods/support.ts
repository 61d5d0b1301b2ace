import { expect } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL, startBot } from "../support/bot.ts";

/** This many waiting cards are too few for a flood that is going on to roll them up. */
const LEFT_BY_A_FLOOD = 3;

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
      const staying = asks.length - inDigest;
      for (let filler = 0; (await ownCardsAtRest(staying)) > staying; filler++) {
        expect(filler).toBeLessThan(LEFT_BY_A_FLOOD);
        const { id } = await post({ title: "Filler", priority: "low" });
        await bot.agent.post(`/v1/items/${id}/close`, { reason: "Filler" });
      }
      return posted;
    });
    const digest = await bot.slack.messageWith("Digest");
    return { items, digest: await bot.shows(digest, `${inDigest} asks are waiting`) };
  }
  const ownCards = async () => (await bot.sql`select from cards where kind = 'item' and ts is null`).count;

  /** Waits out any roll-up that is due: a filler posted during one would be left over in its turn. */
  async function ownCardsAtRest(staying) {
    await expect.poll(ownCards).toBeLessThanOrEqual(Math.max(staying, LEFT_BY_A_FLOOD));
    return ownCards();
  }

  const titles = () => bot.slack.messages().map((message) => textOf(message).split("\n")[1]);
  return Object.assign(bot, { post, whileShut, flood, titles });
}

export const times = (count, fields = {}) => Array.from({ length: count }, () => fields);
