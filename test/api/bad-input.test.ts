import { expect, test } from "vitest";
import { MAX } from "../../src/wire/bounds.ts";
import { postedItem } from "../../src/wire/item.ts";
import { problem as problemSchema } from "../../src/wire/problem.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { everyRow, problem } from "../support/moves.ts";

const invalid = (detail) => problem(400, "invalid_request", detail);
const options = (count) => Array.from({ length: count }, (_, n) => ({ label: `Option ${n}` }));

test("a bad body gets a problem that names its cause, and stores nothing", async () => {
  const bot = await startBot();
  const before = await everyRow(bot);
  const changed = (fields) => JSON.stringify({ ...APPROVAL, ...fields });
  const nested = "[".repeat(200_000) + "]".repeat(200_000);

  for (const [body, refusal] of [
    ['{"key": "deploy",', invalid(/not JSON/)],
    ["", invalid(/key: is required/)],
    ["null", invalid(/key: is required/)],
    ["[]", invalid(/object/)],
    [Buffer.from(changed({ title: "Café" }), "latin1"), invalid(/UTF-8/)],
    [Buffer.from(changed({}), "utf16le"), invalid(/UTF-8/)],
    [changed({ titel: "Deploy?" }), invalid(/titel: is not a known field/)],
    [changed({ "\ud800\0": 1 }), invalid(/is not a known field/)],
    [changed({ response: { type: "choice", options: options(7) } }), invalid(/options: takes at most 6/)],
    [changed({ title: "a\0b" }), invalid(/title: .*NUL/)],
    [changed({ title: "a\ud800b" }), invalid(/title: .*lone surrogate/)],
    [changed({ metadata: { deep: [{ "\0": 1 }] } }), invalid(/metadata: .*NUL/)],
    [
      changed({ blocks: [{ type: "link", label: "Run", url: "javascript:alert(1)" }] }),
      invalid(/blocks.0.url/),
    ],
    [changed({ expiresAt: "2020-01-01T00:00:00Z" }), invalid(/expiresAt: is in the past/)],
    [changed({ blocks: Array(300_000).fill(0) }), invalid(/more than 5000 values/)],
    [changed({ metadata: { a: "NESTED" } }).replace('"NESTED"', nested), invalid(/more than 5000 values/)],
    [changed({}).padEnd(MAX.bodyBytes + 1), problem(413, "too_large", /1048576 bytes/)],
  ]) {
    const answer = await bot.agent.post("/v1/items", body);
    expect(answer).toMatchObject(refusal);
    expect(answer.headers.get("content-type")).toMatch(/^application\/problem\+json/);
    problemSchema.parse(answer.body);
  }
  expect(await everyRow(bot)).toEqual(before);
});

test("a bad address or header is refused too", async () => {
  const { agent } = await startBot();
  const headed = (headers) => agent.post("/v1/items", APPROVAL, { headers });
  for (const [request, refusal] of [
    [agent.get("/v1/items?wait=56"), invalid(/wait: must be at most 55/)],
    [agent.get("/v1/items?wait=soon"), invalid(/wait/)],
    [agent.get("/v1/items?wait=1&wait=2"), invalid(/wait/)],
    [agent.get("/v1/items?sesion=a"), invalid(/sesion/)],
    [agent.get("/v1/items?session=%00"), invalid(/session/)],
    [agent.get("/v1/items?page=%00"), invalid(/page/)],
    [agent.get("/v1/items/x?revision=1e99"), invalid(/revision/)],
    [agent.get("/v1/items/%00"), invalid(/NUL/)],
    [agent.get("/v1/items/%ED%A0%80"), invalid(/valid/)],
    [agent.put("/v1/sessions/a", { error: "Out of disk" }), invalid(/error: goes only with/)],
    [agent.put("/v1/sessions/*", {}), invalid(/all sessions/)],
    [agent.put("/v1/sessions/a%0Ab", {}), invalid(/printable/)],
    [headed({ "idempotency-key": "k".repeat(256) }), invalid(/idempotency-key/)],
    [headed({ "content-type": "json" }), problem(415, "unsupported_media_type")],
    [agent.post("/v1/files", Buffer.alloc(MAX.fileBytes + 1)), problem(413, "too_large")],
    [agent.get("/v1/items/itm_none"), problem(404, "not_found")],
    [agent.get("/v1/item"), problem(404, "not_found", /\/docs/)],
  ]) {
    expect(await request).toMatchObject(refusal);
  }
});

test("JSON is read with a byte order mark, with CRLF, and under the type that curl gives it", async () => {
  const { agent } = await startBot();
  const body = `\ufeff${JSON.stringify(APPROVAL, null, 2).replaceAll("\n", "\r\n")}\r\n`;
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  expect(await agent.post("/v1/items", body, { headers })).toMatchObject({ status: 201, body: APPROVAL });
});

/** Astral characters: one code point each, and twelve bytes as JSON escapes. */
const wide = (length, n = 0) => String.fromCodePoint(0x1f600 + n).repeat(length);
const each = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const escapeAll = (value) =>
  JSON.stringify(value).replace(/"[^"]*"/g, (text) =>
    text.replace(/[^"]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );

test.each([
  [
    "choice",
    { options: each(6, (n) => ({ label: wide(160, n), detail: wide(600) })), recommended: wide(160) },
    { reply: "chose", choices: [wide(160)], note: wide(4000) },
  ],
  [
    "form",
    {
      fields: each(8, (n) => ({
        type: "select",
        label: wide(160, n),
        options: each(6, (m) => wide(160, m)),
      })),
    },
    {
      reply: "submitted",
      values: each(8, (n) => ({ label: wide(160, n), value: wide(160) })),
      note: wide(4000),
    },
  ],
  [
    "form",
    { fields: each(8, (n) => ({ type: "text", label: wide(160, n), default: wide(1000) })) },
    { reply: "submitted", values: each(8, (n) => ({ label: wide(160, n), value: wide(1000) })) },
  ],
])("a %s at every bound, in JSON's widest escapes, is accepted and drawn", async (type, shape, fallback) => {
  const bot = await startBot();
  const item = {
    key: "k".repeat(80),
    title: wide(160),
    blocks: each(8, () => ({ type: "markdown", text: wide(8000) })),
    response: { type, ...shape },
    session: wide(200),
    eventId: wide(128),
    metadata: { a: "m".repeat(4088) },
    expiresInSeconds: MAX.seconds,
    default: fallback,
  };
  const { status, body } = await bot.agent.post("/v1/items", escapeAll(item));
  expect(status, body.detail).toBe(201);
  await bot.cardOf(body);
  expect(postedItem.parse(body)).toMatchObject(item);
  expect(await bot.read(body)).toMatchObject(item);
});

function holderOf(route) {
  if (/^\/(v1\/admin|metrics)/.test(route)) return "admin";
  return /\/(view|answer|undo|starts|\{name\}\/items)$/.test(route) ? "person" : "agent";
}

test("every route refuses every kind of token but its own, and changes nothing", async () => {
  const bot = await startBot();
  const { item } = await bot.ask();
  const holders = { agent: bot.agent, person: await bot.tokenOf("U1"), admin: bot.admin };
  const strangers = [
    undefined,
    "wrong",
    `${bot.agent.token}x`,
    `${holders.person.token}x`,
    bot.slack.botToken,
  ];
  const { paths } = (await bot.as().get("/openapi.json")).body;
  const before = await everyRow(bot);
  const open = [];

  for (const [template, methods] of Object.entries(paths)) {
    const name = template.includes("/agents/") ? "deployer" : "default";
    const path = template
      .replace("{id}", item.id)
      .replace("{name}", name)
      .replace(/\{\w+\}/, "U1");
    for (const [method, { security }] of Object.entries(methods)) {
      if (!security) {
        open.push(template);
        continue;
      }
      const send = (client) => client.send(method.toUpperCase(), path, method === "get" ? undefined : {});
      for (const token of strangers) {
        const answer = await send(bot.as(token));
        expect(answer, `${method} ${template}`).toMatchObject(problem(401, "unauthorized"));
        expect(answer.headers.get("www-authenticate")).toMatch(/^Bearer/);
      }
      for (const [kind, client] of Object.entries(holders)) {
        if (kind === holderOf(template)) continue;
        expect(await send(client), `${kind}: ${method} ${template}`).toMatchObject(problem(403, "forbidden"));
      }
    }
  }
  expect(open).toEqual(["/healthz", "/readyz"]);
  expect(await everyRow(bot)).toEqual(before);
});
