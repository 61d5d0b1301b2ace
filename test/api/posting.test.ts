import { expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { postedItem } from "../../src/wire/item.ts";
import { githubToken } from "../secrets/credentials.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { httpClient } from "../support/http.ts";
import { approved, everyRow, problem } from "../support/moves.ts";

const post = (client, fields = {}, key?) =>
  client.post("/v1/items", { ...APPROVAL, ...fields }, { headers: key && { "idempotency-key": key } });
const statuses = async (requests) =>
  (await Promise.all(requests)).map(({ status }) => status).sort((a, b) => a - b);
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

/** The agent's client on this server and on a second one, in turn. */
async function onTwoReplicas(bot) {
  const { url } = await bot.replica();

  const clients = [bot.agent, httpClient(() => url, bot.agent.token)];
  return (n) => clients[n % 2];
}

test("the same content changes nothing while open, and new content revises the same card", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask({ metadata: { a: 1, b: 2 } });
  expect(postedItem.parse(item)).toMatchObject({ agent: "deployer", session: "default", version: 1 });
  const same = await post(bot.agent, { metadata: { b: 2, a: 1 }, needsReply: true, inbox: "default" });
  expect(same).toMatchObject({ status: 200, body: { id: item.id, revision: 1, updatedAt: item.updatedAt } });

  const revised = await bot.ask({ title: "Deploy api 4.3?" });
  expect(revised).toMatchObject({ item: { id: item.id, revision: 2 }, card: { ts: card.ts } });
  expect(revised.item.metadata).toBeUndefined();
});

test("once settled, read or not, the same question is a new question", async () => {
  const bot = await startBot();
  await approved(bot);
  const { status, body } = await post(bot.agent);
  expect([status, body.revision, body.status, body.answer]).toEqual([201, 2, "open", undefined]);
});

test("a key belongs to one agent and one session, and stays in its first inbox", async () => {
  const bot = await startBot();
  await bot.admin.put("/v1/admin/inboxes/ops", { channel: "U1" });
  const other = await bot.addAgent({ name: "other", inboxes: ["default", "ops"] });
  const posts = [
    await post(bot.agent),
    await post(bot.agent, { session: "b" }),
    await post(other, { inbox: "ops" }),
  ];
  expect(new Set(posts.map(({ body }) => body.id)).size).toBe(3);

  expect((await post(other, { title: "Again" })).body).toMatchObject({ inbox: "ops", revision: 2 });
  expect(await post(other, { inbox: "default" })).toMatchObject(problem(409, "inbox_fixed"));
  expect(await post(bot.agent, { key: "new", inbox: "ops" })).toMatchObject(problem(404, "not_found"));
});

test("a repeated Idempotency-Key changes nothing however late, and with another body is refused", async () => {
  const bot = await startBot();
  const { body: item } = await post(bot.agent, {}, "k1");
  await bot.slack.as("U1").click(await bot.cardOf(item), "Approve");
  await bot.advance(365 * 86_400);
  expect(await post(bot.agent, {}, "k1")).toMatchObject({
    status: 200,
    body: { revision: 1, status: "answered" },
  });

  await post(bot.agent, { title: "Deploy api 4.3?" }, "k2");
  expect((await post(bot.agent, {}, "k1")).body).toMatchObject({ revision: 2, postedRevision: 1 });
  for (const change of [{ title: "Other" }, { key: "other" }, { session: "other" }]) {
    expect(await post(bot.agent, change, "k1")).toMatchObject(problem(409, "idempotency_conflict"));
  }
  expect((await post(await bot.addAgent({ name: "other" }), {}, "k1")).status).toBe(201);
});

test("racing posts on two replicas keep every rule", async () => {
  const bot = await startBot({ rules: { maxOpen: 3 } });
  const client = await onTwoReplicas(bot);
  const race = (fields, key?) => statuses(times(8, (n) => post(client(n), fields(n), key)));
  const oneWins = (others) => [201, ...times(7, () => others)].sort((a, b) => a - b);

  expect(await race(() => ({ session: "same" }))).toEqual(oneWins(200));
  expect(await race((n) => ({ session: `key-${n}` }), "shared")).toEqual(oneWins(409));
  expect(await race((n) => ({ session: "if", title: `T${n}`, ifRevision: 0 }))).toEqual(oneWins(409));
  expect(await race((n) => ({ session: `event-${n}`, eventId: "outage" }))).toEqual(oneWins(409));
  expect(await race((n) => ({ session: "max", key: `k${n}` }))).toEqual([
    201,
    201,
    201,
    ...times(5, () => 409),
  ]);

  const revisions = await Promise.all(times(8, (n) => post(client(n), { session: "all", title: `T${n}` })));
  expect(revisions.map(({ body }) => body.revision).sort((a, b) => a - b)).toEqual(times(8, (n) => n + 1));
});

test("ifRevision posts only at that revision", async () => {
  const bot = await startBot();
  expect(await post(bot.agent, { ifRevision: 1 })).toMatchObject(
    problem(409, "revision_conflict", /revision 0/),
  );
  await post(bot.agent, { ifRevision: 0 });
  expect((await post(bot.agent, { title: "Two", ifRevision: 1 })).body.revision).toBe(2);
  expect(await post(bot.agent, { ifRevision: 1 })).toMatchObject(
    problem(409, "revision_conflict", /revision 2/),
  );
});

test("an inbox takes an eventId once, from any agent; another inbox takes it again", async () => {
  const bot = await startBot();
  await bot.admin.put("/v1/admin/inboxes/ops", { channel: "U1" });
  const other = await bot.addAgent({ name: "other", inboxes: ["default", "ops"] });
  const event = { eventId: "disk-full" };
  expect((await post(bot.agent, event, "k")).status).toBe(201);
  expect((await post(bot.agent, event, "k")).status).toBe(200);
  expect(await post(other, event)).toMatchObject(problem(409, "already_posted"));
  expect((await post(other, { ...event, inbox: "ops" })).status).toBe(201);
});

test("maxOpen counts a session's items that need a reply, held ones too, and names the oldest", async () => {
  const bot = await startBot({ rules: { maxOpen: 2, undoSeconds: 60 } });
  const { item } = await approved(bot, { key: "oldest" });
  await post(bot.agent, { key: "second" });
  const third = () => post(bot.agent, { key: "third" });
  expect(await third()).toMatchObject(problem(409, "too_many_open", /"oldest"/));

  for (const fields of [
    { key: "second", title: "Revised" },
    { key: "notice", response: { type: "none" } },
    { key: "optional", needsReply: false },
    { session: "other" },
  ]) {
    expect((await post(bot.agent, fields)).status).toBe(201);
  }
  expect((await post(bot.agent, { key: "optional" })).status).toBe(409);
  await bot.agent.post(`/v1/items/${item.id}/close`, { reason: "Moot" });
  expect((await third()).status).toBe(201);
});

test("past postsPerMinute an agent gets 429 with Retry-After, and another agent does not", async () => {
  const bot = await startBot({ rules: { postsPerMinute: 2 } });
  for (const key of ["a", "b"]) await post(bot.agent, { key });
  const refused = await post(bot.agent, { key: "c" });
  expect(refused).toMatchObject(problem(429, "rate_limited", /postsPerMinute/));
  expect(Number(refused.headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await post(await bot.addAgent({ name: "other" }))).status).toBe(201);
});

test("a closed item says why on its card, takes no click, and closes again quietly", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask();
  const close = (body) => bot.agent.post(`/v1/items/${item.id}/close`, body);
  expect(await close({ reason: "Moot", revision: 2 })).toMatchObject(problem(409, "revision_conflict"));
  await close({ reason: "Rolled back" });
  await bot.shows(card, /Closed[^]*Rolled back/);
  await bot.slack.as("U1").click(card, "Approve");
  await bot.tells("U1", /closed/);
  expect((await close({ reason: "Again" })).body).toMatchObject({
    status: "closed",
    closedReason: "Rolled back",
  });
  expect(await bot.mail()).toEqual([]);
});

test("a comment made before the card exists lands in its thread, and stays on the item across revisions", async () => {
  const bot = await startBot();
  const gate = bot.slack.faults.gate("chat.postMessage");
  const { body: item } = await post(bot.agent);
  expect((await bot.agent.post(`/v1/items/${item.id}/comments`, { text: "CI is **green**" })).status).toBe(
    201,
  );
  gate.release();
  const { card } = await bot.ask({ title: "Deploy api 4.3?" });
  await expect
    .poll(() => bot.slack.thread(card).map(textOf))
    .toEqual([expect.stringContaining("CI is green")]);
  expect((await bot.read(item)).comments).toMatchObject([{ text: "CI is **green**", revision: 1 }]);
});

const PNG = Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1");

test("an uploaded image goes to Slack once and shows on the card; it is its agent's alone", async () => {
  const bot = await startBot();
  const { status, body } = await bot.agent.post("/v1/files", PNG, {
    headers: { "content-type": "image/png" },
  });
  expect(status).toBe(201);
  const blocks = [{ type: "image", alt: "Error rate", fileId: body.fileId }];
  await bot.ask({ blocks });
  const { card } = await bot.ask({ blocks, title: "Revised" });
  expect(card.blocks).toContainEqual(expect.objectContaining({ slack_file: { id: expect.any(String) } }));
  expect(bot.slack.calls("files.completeUploadExternal")).toHaveLength(1);

  const other = await bot.addAgent({ name: "other" });
  expect(await post(other, { blocks })).toMatchObject(problem(400, "invalid_request", /blocks.0.fileId/));
  expect(await other.post("/v1/files", "<svg/>")).toMatchObject(problem(400, "invalid_request", /PNG/));
});

test("a credential is masked before it is stored, shown, delivered or logged", async () => {
  const bot = await startBot();
  const leaky = `Use ${githubToken} for this`;
  await bot.agent.put("/v1/sessions/default", { label: leaky });
  const { item } = await approved(bot, { title: leaky, blocks: [{ type: "markdown", text: leaky }] });
  expect(item.masked).toBe(2);
  const second = await bot.ask({ key: "second" });
  await bot.agent.post(`/v1/items/${second.item.id}/comments`, { text: leaky });
  await bot.agent.post(`/v1/items/${second.item.id}/close`, { reason: leaky });
  const refused = await post(bot.agent, { key: "third", metadata: { note: leaky } });
  expect(refused).toMatchObject(problem(400, "credential_refused", /metadata/));
  await bot.shows(second.card, /Closed/);
  await expect.poll(() => bot.slack.thread(second.card)).toHaveLength(1);

  const everywhere = [await everyRow(bot), bot.slack.calls(), bot.logs, await bot.mail(), refused.body];
  expect(JSON.stringify(everywhere)).toContain("for this");
  expect(JSON.stringify(everywhere)).not.toContain(githubToken.slice(4));
});

test("an item at its length bounds can still be read after masking", async () => {
  const bot = await startBot();
  const title = ["postgres://app:", "k9x2Q", "@db.internal/app "].join("").padEnd(160, "x");
  const { body } = await post(bot.agent, { title });
  expect(body.masked).toBe(1);
  expect(postedItem.safeParse(body).error).toBeUndefined();
});
