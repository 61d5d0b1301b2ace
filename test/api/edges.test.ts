import { expect, test } from "vitest";
import { APPROVAL, startBot } from "../support/bot.ts";
import { startReceiver } from "../support/receiver.ts";

test("a close that comes too late tells the agent the answer, since the card now says that it has it", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  await bot.slack.as("U2").click(card, "Decline");
  const { status, body } = await bot.agent.post(`/v1/items/${item.id}/close`, { reason: "Not needed" });
  expect([status, body.detail]).toEqual([409, expect.stringContaining("(U2) declined")]);
  await bot.shows(card, /deployer has it/);
});

test("a session that no URL could name, and a deadline past ten years, are refused", async () => {
  const bot = await startBot();
  for (const fields of [{ session: "." }, { session: ".." }, { expiresAt: "9999-12-31T00:00:00Z" }]) {
    const { body } = await bot.agent.post("/v1/items", { ...APPROVAL, ...fields });
    expect(body).toMatchObject({ status: 400, errors: [{ path: Object.keys(fields)[0] }] });
  }
});

test("a rotation with no overlap removes the webhook that the old token gave a session", async () => {
  const [bot, receiver] = await Promise.all([startBot(), startReceiver()]);
  await bot.agent.put("/v1/sessions/default", { webhookUrl: receiver.url });
  const { body } = await bot.admin.post("/v1/admin/agents/deployer/rotate", { overlapSeconds: 0 });
  const { card } = await bot.ask({}, bot.as(body.token));
  await bot.slack.as("U1").click(card, "Approve");
  expect(await bot.sql`select due_at from deliveries`).toMatchObject([{ due_at: null }]);
  expect(receiver.received).toEqual([]);
});

test("a click that is refused because Slack would not say who made it is in the audit trail", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  bot.slack.faults.httpError("users.info");
  await bot.slack.as("U2").click(card, "Approve");
  expect((await bot.audit(item)).at(-1)).toMatchObject({
    type: "answer.refused",
    code: "unavailable",
    by: { id: "U2" },
  });
});

test("sessions past a page are listed on the next", async () => {
  const bot = await startBot();
  await bot.sql`insert into sessions (agent_id, name, version, state, ended)
    select id, 's' || n, 0, '{"state":"running"}', false from agents, generate_series(1001, 2001) n`;
  const first = (await bot.agent.get("/v1/sessions")).body;
  expect(first.sessions).toHaveLength(1000);
  expect((await bot.agent.get(`/v1/sessions?page=${first.nextPage}`)).body).toEqual({
    sessions: [{ name: "s2001", state: "running" }],
  });
});
