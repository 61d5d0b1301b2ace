// Records this version's fixture: npx vitest run --config test/upgrade/vitest.config.ts
import { execFileSync } from "node:child_process";
import { createWriteStream, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { expect, test } from "vitest";
import { compress } from "../../src/store/backup-file.ts";
import { backUp } from "../../src/store/backup.ts";
import { readMigrations } from "../../src/store/migrations.ts";
import { botWithStarters } from "../sessions/support.ts";
import { APPROVAL } from "../support/bot.ts";
import { readEverything } from "./readings.ts";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const options = [{ label: "Blue" }, { label: "Green" }];
const ANSWERED = {
  approval: [{ type: "approval" }, { reply: "approved", note: "Go “ahead” 🚀" }],
  choice: [
    { type: "choice", options },
    { reply: "chose", choices: ["Green"] },
  ],
  multiple: [
    { type: "choice", options, multiple: true },
    { reply: "chose", choices: ["Blue", "Green"] },
  ],
  text: [{ type: "text" }, { reply: "answered", note: "Aardvark" }],
  task: [{ type: "task" }, { reply: "not-done" }],
  form: [
    { type: "form", fields: [{ type: "number", label: "Workers" }] },
    { reply: "submitted", values: [{ label: "Workers", value: 8 }] },
  ],
  none: [{ type: "none" }, { reply: "acknowledged" }],
};

test(`record the fixture of ${version}`, { timeout: 180_000 }, async () => {
  const settings = { slack: { pace: false } };
  const bot = await botWithStarters({ rules: { maxOpen: 100 }, settings });
  const onPlan = await bot.start();
  await bot.start({ task: "Fix the build" });
  await bot.agent.post(`/v1/sessions/${onPlan.name}/claim`, { runner: "laptop" });
  const person = await bot.tokenOf("U2");
  async function answer({ item }, reply) {
    const { body } = await person.post(`/v1/items/${item.id}/answer`, {
      revision: item.revision,
      clientKey: item.id,
      ...reply,
    });
    expect(body).toMatchObject({ taken: true });
  }

  for (const [key, [response, reply]] of Object.entries(ANSWERED)) {
    await bot.ask({ key: `open-${key}`, response });
    await answer(await bot.ask({ key: `answered-${key}`, response }), reply);
  }
  const { fileId } = (
    await bot.agent.post("/v1/files", Buffer.from("\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "latin1"))
  ).body;
  const blocks = [
    { type: "markdown", text: "All **214** tests pass." },
    { type: "link", url: "https://example.com/run", label: "The run" },
    { type: "code", text: "deploy()", language: "ts" },
    { type: "image", alt: "Error rate", fileId },
  ];
  await bot.ask({ key: "revised" });
  const revised = await bot.ask({ key: "revised", blocks, metadata: { run: 7 }, eventId: "run-7" });
  await bot.agent.post(`/v1/items/${revised.item.id}/comments`, { text: "CI is green" });
  await bot.slack.as("U3").reply(revised.card, "Which region is this for?");
  await bot.agent.post(`/v1/items/${(await bot.ask({ key: "closed" })).item.id}/close`, {
    reason: "Not needed",
  });
  await answer(await bot.ask({ key: "half-approved", quorum: 2 }), { reply: "approved" });
  const expired = await bot.ask({ key: "expired", expiresInSeconds: 1, default: { reply: "declined" } });
  expect((await bot.read(expired.item, "?wait=30")).status).toBe("expired");

  // Never read by its agent, so it stays in the mailbox.
  const sleeper = await bot.addAgent({ name: "sleeper" });
  await answer(await bot.ask({ key: "undelivered" }, sleeper), { reply: "approved" });
  await bot.admin.patch("/v1/admin/inboxes/default", { undoSeconds: 300 });
  await answer(await bot.ask({ key: "held" }), { reply: "approved" });

  const idle = () =>
    expect
      .poll(async () => (await bot.sql`select from cards where due_at is not null`).count, {
        timeout: 60_000,
      })
      .toBe(0);
  await idle();
  await bot.stop();
  // Only a server that paces itself makes digests, and only of cards that have to wait.
  await bot.sql`insert into slack_budget (bucket, blocked_until) values ('chat.postMessage', clock_ms() + 600000)`;
  settings.slack.pace = true;
  await bot.restart();
  for (let index = 0; index < 12; index++)
    await bot.agent.post("/v1/items", { ...APPROVAL, key: `flood-${index}` });
  await expect.poll(async () => (await bot.sql`select from cards where kind = 'digest'`).count).toBe(1);
  await bot.sql`delete from slack_budget`;
  await idle();

  const callers = { agent: bot.agent, person, admin: bot.admin };
  // The first reading shows the agent its answers, which is itself a change.
  await readEverything(callers, onPlan.name);
  const readings = await readEverything(callers, onPlan.name);
  await bot.stop();

  const folder = `test/upgrade/${version}`;
  mkdirSync(folder, { recursive: true });
  await pipeline(compress(backUp(bot.sql, await readMigrations())), createWriteStream(`${folder}/backup.gz`));
  const tokens = { agent: bot.agent.token, sleeper: sleeper.token, person: person.token };
  const facts = { at: Date.now(), tokens, startedOnPlan: onPlan.name, fileId, card: revised.card, readings };
  writeFileSync(`${folder}/recorded.json`, `${JSON.stringify(facts, null, 2)}\n`);
  execFileSync("npx", ["oxfmt", `${folder}/recorded.json`]);
});
