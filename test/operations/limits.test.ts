import { expect, test } from "vitest";
import { MAX } from "../../src/wire/bounds.ts";
import { APPROVAL, startBot } from "../support/bot.ts";

test("an agent's comments on one revision stop at their bound, and a new revision takes more", async () => {
  const bot = await startBot();
  const { item } = await bot.ask();
  const comment = () => bot.agent.post(`/v1/items/${item.id}/comments`, { text: "Still here" });
  const answers = await Promise.all(Array.from({ length: MAX.commentsPerRevision + 1 }, comment));
  expect(answers.filter(({ status }) => status !== 201)).toMatchObject([
    { body: { code: "too_many_comments" } },
  ]);
  await bot.agent.post("/v1/items", { ...APPROVAL, title: "Changed?" });
  expect((await comment()).status).toBe(201);
});

test("an agent with its fill of live sessions gets no new one, and keeps those that it has", async () => {
  const bot = await startBot();
  await bot.sql`insert into sessions (agent_id, name, version, state, ended)
    select id, 's' || n, 0, '{"state":"running"}', false from agents, generate_series(1, ${MAX.liveSessions}::integer) n`;
  await bot.restart();
  let tries = 0;
  await expect
    .poll(async () => (await bot.agent.put(`/v1/sessions/new-${tries++}`, {})).body.code)
    .toBe("too_many_sessions");
  expect((await bot.agent.post("/v1/items", { ...APPROVAL, session: "new" })).body.code).toBe(
    "too_many_sessions",
  );
  expect((await bot.agent.post("/v1/items", { ...APPROVAL, session: "s1" })).status).toBe(201);
});

test("a list of very large items is cut into pages by size, and loses none", async () => {
  const bot = await startBot();
  for (const key of ["a", "b", "c"]) await bot.ask({ key });
  await bot.sql`update items set content_bytes = ${MAX.pageBytes * 0.6}::float`;
  const first = (await bot.agent.get("/v1/items")).body;
  const second = (await bot.agent.get(`/v1/items?page=${first.nextPage}`)).body;
  expect([first, second].map(({ items }) => items.map(({ key }) => key))).toEqual([["a", "b"], ["c"]]);
  expect(second.nextPage).toBeUndefined();
});

test("uploads past the rate are refused, with the time to wait", async () => {
  const bot = await startBot();
  const upload = () => bot.agent.post("/v1/files", Buffer.from("GIF89a"));
  const answers = await Promise.all(Array.from({ length: MAX.filesPerMinute + 20 }, upload));
  const refused = answers.find(({ status }) => status === 429);
  expect(refused.headers.get("retry-after")).toBe("1");
});
