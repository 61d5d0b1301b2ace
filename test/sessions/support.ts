import { expect } from "vitest";
import { startBot } from "../support/bot.ts";

export const PLAN = "# Roadmap\n\nKeep the **aardvark** module small.";

/** A bot on which U1 and the group S1 may start `deployer`, and a way to start it over HTTP. */
export async function botWithStarters({ rules = {}, ...options } = {}) {
  const bot = await startBot({
    ...options,
    rules: { starters: ["S1"], plan: PLAN, repository: "acme/api", ...rules },
  });
  const person = await bot.tokenOf("U1");
  let keys = 0;
  const tryStart = (fields = {}, by = person) =>
    by.post("/v1/inboxes/default/starts", { agent: "deployer", clientKey: `key-${++keys}`, ...fields });

  async function start(fields = {}) {
    const before = bot.slack.messages().length;
    const { status, body } = await tryStart(fields);
    expect(status, body.detail).toBe(201);
    const card = await bot.slack.until(() => bot.slack.messages()[before]);
    return { name: body.session.name, session: body.session, card };
  }
  return Object.assign(bot, { tryStart, start, allMail: (query = "") => bot.mail(`?session=*${query}`) });
}
