import { describe, expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { overHttp } from "./mcp-client.ts";

const BLOCKS = [{ type: "markdown", text: "All tests pass." }];
const waitFor = ({ id, revision }, more = {}) => ({ id, revision, ...more });

/** Starts a wait, and resolves once the server has it. */
async function startWaiting(call, posted) {
  let onprogress;
  const begun = new Promise((resolve) => (onprogress = resolve));
  const result = call("wait_for_answer", waitFor(posted), { onprogress });
  await begun;
  return { result };
}

describe.each([
  ["2025", "legacy"],
  ["2026-07-28", { pin: "2026-07-28" }],
])("to a client of MCP %s", (_name, era) => {
  test("an ask is posted, waited for and answered, as text and as structure alike", async () => {
    const bot = await startBot();
    const { call } = await overHttp(bot, { era, session: "release" });
    const posted = await call("post_to_inbox", { ...APPROVAL, blocks: BLOCKS });
    expect(posted).toMatchObject({
      status: "open",
      revision: 1,
      blocks: BLOCKS,
      response: APPROVAL.response,
    });

    const { result } = await startWaiting(call, posted);
    await bot.slack.as("U2").open(await bot.cardOf(posted), "Add a note");
    await bot.slack.as("U2").submit({ "Your decision": ["Decline"], Note: "Not on a Friday" });

    const { said, message, answer, blocks } = await result;
    expect(answer).toEqual({
      reply: "declined",
      note: "Not on a Friday",
      by: [{ id: "U2", name: "Reviewer" }],
    });
    expect(message).toContain('"Reviewer" (U2) declined. Note: "Not on a Friday"');
    expect(said).toContain(message);
    expect(said).toContain(JSON.stringify(answer));
    expect(blocks).toBeUndefined();
    expect(await bot.mail("?session=release")).toEqual([]);
  });

  test("a wait whose client has gone does not collect the answer", async () => {
    const bot = await startBot();
    const { call, client } = await overHttp(bot, { era });
    const posted = await call("post_to_inbox", APPROVAL);
    const { result } = await startWaiting(call, posted);
    const card = await bot.cardOf(posted);
    await Promise.allSettled([result, client.close()]);
    await bot.agent.get("/healthz");

    await bot.slack.as("U1").click(card, "Approve");
    await bot.shows(card, /Ready for deployer to read/);
    expect(await bot.mail()).toHaveLength(1);
  });

  test("a stopping server ends a wait with an error that is no answer", async () => {
    const bot = await startBot();
    const { call } = await overHttp(bot, { era });
    const { result } = await startWaiting(call, await call("post_to_inbox", APPROVAL));
    await bot.stop();
    expect(await result).toMatchObject({
      isError: true,
      said: expect.stringMatching(/restarting.*not an answer/),
    });
  });
});

test("the tool list is small, teaches its rules, and has schemas that every model's API takes", async () => {
  const { client } = await overHttp(await startBot());
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    "post_to_inbox",
    "wait_for_answer",
    "read_inbox",
    "close_inbox_item",
    "comment_on_item",
  ]);
  for (const { inputSchema } of tools) expect(inputSchema).not.toHaveProperty("anyOf");
  const listed = JSON.stringify(tools);
  expect(listed).not.toMatch(/"(oneOf|allOf|const|\$ref)"/);
  expect(listed.length).toBeLessThan(8000);
  for (const rule of [/one item per need/, /same key/, /needsReply: false/, /Never ask for a secret/])
    expect(tools[0].description).toMatch(rule);
  expect(client.getInstructions()).toMatch(/Close what you no longer need/);
});

test("a wait that runs out shows the question and says to call again", async () => {
  const { call } = await overHttp(await startBot());
  const posted = await call("post_to_inbox", { ...APPROVAL, blocks: BLOCKS });
  const waited = await call("wait_for_answer", waitFor(posted, { seconds: 0 }));
  expect(waited).toMatchObject({ isError: undefined, status: "open", blocks: BLOCKS });
  expect(waited.message).toMatch(/still open, which is not a yes.*call wait_for_answer/);
});

test("posting twice makes one card, and a superseded revision never gets the later one's answer", async () => {
  const bot = await startBot();
  const { call } = await overHttp(bot);
  const first = await call("post_to_inbox", APPROVAL);
  expect(await call("post_to_inbox", APPROVAL)).toMatchObject({ id: first.id, revision: 1 });
  await call("post_to_inbox", { ...APPROVAL, title: "Deploy api 4.3?" });
  await (
    await bot.tokenOf("U1")
  ).post(`/v1/items/${first.id}/answer`, { revision: 2, clientKey: "a", reply: "approved" });

  const waited = await call("wait_for_answer", waitFor(first));
  expect(waited.status).toBe("superseded");
  expect(waited.said).not.toContain("approved");
  expect(await bot.mail()).toHaveLength(1);
});

test("a default at expiry is not put as a person's answer", async () => {
  const bot = await startBot();
  const { call } = await overHttp(bot);
  const posted = await call("post_to_inbox", {
    ...APPROVAL,
    expiresInSeconds: 60,
    default: { reply: "declined" },
  });
  await bot.advance(61);
  const waited = await call("wait_for_answer", waitFor(posted));
  expect(waited).toMatchObject({ status: "expired", message: expect.stringContaining("your own default") });
});

test("a wait does not hold for a card that Slack will not show", async () => {
  const bot = await startBot();
  bot.expectsTrouble = true;
  bot.slack.faults.slackError("chat.postMessage", "channel_not_found");
  const { call } = await overHttp(bot);
  const posted = await call("post_to_inbox", APPROVAL);
  await expect.poll(async () => (await bot.read(posted)).card.state).toBe("failed");
  expect((await call("wait_for_answer", waitFor(posted))).message).toMatch(/Slack will not show it/);
});

test("a refusal names the field and the fix", async () => {
  const { call } = await overHttp(await startBot({ rules: { maxOpen: 1 } }));
  const refusalOf = async (fields) => {
    const { isError, said } = await call("post_to_inbox", { ...APPROVAL, ...fields });
    expect(isError).toBe(true);
    return said;
  };
  expect(await refusalOf({ key: "Deploy API" })).toMatch(/key: must be lower-case/);
  expect(await refusalOf({ body: "x" })).toMatch(/body: is not a known field/);
  expect(await refusalOf({ response: "approval" })).toMatch(/response: needs a type.*choice, approval/);
  expect(await refusalOf({ title: "Paste your API key", response: { type: "text" } })).toMatch(/task/);
  await call("post_to_inbox", APPROVAL);
  expect(await refusalOf({ key: "second" })).toMatch(/oldest is "deploy".*close it/);
});

test("closing says why on the card, and gives the answer where it comes too late", async () => {
  const bot = await startBot();
  const { call } = await overHttp(bot);
  const unneeded = await call("post_to_inbox", APPROVAL);
  expect(await call("close_inbox_item", { id: unneeded.id, reason: "Rolled back" })).toMatchObject({
    status: "closed",
  });
  await bot.shows(await bot.cardOf(unneeded), /Rolled back/);

  const { item, card } = await bot.ask({ key: "second" });
  await bot.slack.as("U1").click(card, "Decline");
  const late = await call("close_inbox_item", { id: item.id, reason: "Rolled back" });
  expect(late).toMatchObject({ isError: true, status: "answered", answer: { reply: "declined" } });
});

test("read_inbox shows questions, answers and comments, and says each piece of news once", async () => {
  const bot = await startBot();
  const { call } = await overHttp(bot);
  const open = await bot.ask({ key: "open", blocks: BLOCKS });
  const answered = await bot.ask({ key: "answered" });
  await bot.slack.as("U1").click(answered.card, "Approve");
  await bot.slack.as("U2").reply(open.card, "Which region?");
  await expect.poll(() => bot.mail()).toHaveLength(2);

  const { items, message } = await call("read_inbox");
  expect(items).toMatchObject([
    { key: "open", blocks: BLOCKS, response: APPROVAL.response, comments: [{ text: "Which region?" }] },
    { key: "answered", answer: { reply: "approved" } },
  ]);
  expect(message).toMatch(/New: .*approved[^]*New: .*Which region/);
  expect(await bot.mail()).toEqual([]);
  expect((await call("read_inbox")).message).toBe("1 open, 1 settled.");

  await call("comment_on_item", { id: open.item.id, text: "Frankfurt" });
  await expect.poll(() => bot.slack.thread(open.card).map(textOf).join()).toContain("Frankfurt");
});

test("read_inbox leaves out old notices but no open ask, and reads any item by its key", async () => {
  const bot = await startBot();
  const { call } = await overHttp(bot);
  await bot.agent.post("/v1/items", APPROVAL);
  for (let n = 0; n < 22; n++)
    await bot.agent.post("/v1/items", { key: `n${n}`, title: "Notice", response: { type: "none" } });
  const { items, message } = await call("read_inbox");
  expect(items).toHaveLength(21);
  expect(items[0].key).toBe("deploy");
  expect(message).toMatch(/2 older ones are left out/);
  expect((await call("read_inbox", { key: "n0" })).items).toMatchObject([{ key: "n0" }]);
});

test("six sessions on one token neither see, wait on, close nor collect each other's items", async () => {
  const bot = await startBot();
  const { call } = await overHttp(bot);
  const sessions = ["a", "b", "c", "d", "e", "f"];
  const posts = await Promise.all(sessions.map((session) => call("post_to_inbox", { ...APPROVAL, session })));
  for (const [at, session] of sessions.entries())
    expect((await call("read_inbox", { session })).items).toMatchObject([{ id: posts[at].id }]);

  await bot.slack.as("U1").click(await bot.cardOf(posts[0]), "Approve");
  const notFound = { isError: true, code: "not_found" };
  expect(await call("wait_for_answer", waitFor(posts[0], { session: "b" }))).toMatchObject(notFound);
  expect(await call("close_inbox_item", { id: posts[2].id, reason: "No", session: "b" })).toMatchObject(
    notFound,
  );
  expect(await call("comment_on_item", { id: posts[2].id, text: "No", session: "b" })).toMatchObject(
    notFound,
  );
  expect(await bot.mail("?session=a")).toHaveLength(1);
});

test("a session is named by the argument, else the address, else the runtime's id", async () => {
  const bot = await startBot();
  const [bare, addressed] = [await overHttp(bot), await overHttp(bot, { session: "address" })];
  const sessionOf = async ({ call }, fields, _meta?) =>
    (await bot.read(await call("post_to_inbox", { ...APPROVAL, ...fields }, { _meta }))).session;
  const fromCodex = { threadId: "thread" };
  expect(await sessionOf(addressed, { session: "argument" }, fromCodex)).toBe("argument");
  expect(await sessionOf(addressed, {}, fromCodex)).toBe("address");
  expect(await sessionOf(bare, {}, fromCodex)).toBe("thread");
  expect(await sessionOf(bare, {})).toBe("default");
});

test("/mcp takes only an agent's token, and no call from a web page", async () => {
  const bot = await startBot();
  const list = { jsonrpc: "2.0", id: 1, method: "tools/list" };
  const accept = "application/json, text/event-stream";
  const statusOf = async (caller, headers = {}, body = list) =>
    (await caller.post("/mcp", body, { headers: { accept, ...headers } })).status;
  expect(await statusOf(bot.agent)).toBe(200);
  expect(await statusOf(bot.as())).toBe(401);
  expect(await statusOf(bot.admin)).toBe(403);
  expect(await statusOf(await bot.tokenOf("U1"))).toBe(403);
  expect(await statusOf(bot.agent, { origin: "https://example.com" })).toBe(403);
  for (const body of ["", "{", "[]", "7"]) expect(await statusOf(bot.agent, {}, body)).toBe(400);
  expect((await bot.agent.get("/mcp")).status).toBe(405);
});
