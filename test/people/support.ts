import { expect } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";

export const TEXT = { response: { type: "text" } };
export const NOTICE = { key: "notice", title: "Backups are paused", response: { type: "none" } };
export const LONG = {
  blocks: ["First", "Middle", "Last"].map((part) => ({
    type: "markdown",
    text: `${part} part. ${"Words to read. ".repeat(450)}End of ${part}.`,
  })),
};

export const choice = (labels, more = {}) => ({
  response: { type: "choice", options: labels.map((label) => ({ label })), ...more },
});

export const idsOf = (people) => people.map(({ id }) => id);

export const statusOf = async (bot, item) => (await bot.read(item)).status;

export const eventsOf = async (bot, item, type) =>
  (await bot.audit(item)).filter((event) => event.type === type);

/** Waits until a card's thread has a message with this text or pattern, and gives it. */
export const threadShows = (bot, card, wanted) =>
  bot.slack.until(() => bot.slack.thread(card).find((message) => textOf(message).match(wanted)));

export const modalShows = (bot, userId, wanted) =>
  expect.poll(() => textOf(bot.slack.as(userId).modal() ?? { blocks: [] })).toMatch(wanted);

/** Waits until the bot has said all that it had to say. */
export const allSaid = (bot) => expect.poll(async () => (await bot.sql`select 1 from notes`).length).toBe(0);

/** Runs `/askwire`, and gives the private list that it brings. */
export async function listOf(bot, userId, channel = "C1") {
  const person = bot.slack.as(userId);
  const before = person.notices().length;
  await person.command("/askwire", channel);
  return bot.slack.until(() => person.notices()[before]);
}
