import { expect } from "vitest";

/** Moves the database's clock on, and has the workers look for due work now rather than at their next tick. */
export async function later(bot, seconds) {
  await bot.advance(seconds);
  await bot.admin.patch("/v1/admin/inboxes/default", {});
  await bot.admin.patch("/v1/admin/agents/deployer", {});
}

/** Waits until the item's audit trail has at least this many events of one type. */
export const audited = (bot, item, type, count = 1) =>
  expect
    .poll(async () => (await bot.audit(item)).filter((event) => event.type === type).length)
    .toBeGreaterThanOrEqual(count);

/** Asks, and has U1 approve. `card` is the card as U1 saw it. */
export async function approved(bot, fields = {}, by = bot.agent) {
  const asked = await bot.ask(fields, by);
  await bot.slack.as("U1").click(asked.card, "Approve");
  return asked;
}

/** Starts a long poll, and lets a request that was sent after it come back, so that the poll is in first. */
export async function park(client, path, options?) {
  const wait = { done: false, answer: client.get(path, options) };
  wait.answer.then(
    () => (wait.done = true),
    () => {},
  );
  await client.get("/v1/sessions");
  await client.get("/v1/sessions");
  return wait;
}

export const problem = (status, code, detail = /./) => ({
  status,
  body: { status, code, detail: expect.stringMatching(detail) },
});

/** All that the database holds, by table. */
export async function everyRow({ sql }) {
  const tables = await sql`select tablename from pg_tables where schemaname = 'public'`;
  const rowsOf = async ({ tablename }) => [tablename, [...(await sql`select * from ${sql(tablename)}`)]];
  return Object.fromEntries(await Promise.all(tables.map(rowsOf)));
}
