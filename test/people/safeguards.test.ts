import { describe, expect, test } from "vitest";
import { labelsOf, textOf } from "../../src/sandbox/slack.ts";
import { githubToken } from "../secrets/credentials.ts";
import { startBot } from "../support/bot.ts";
import { choice, listOf, LONG, statusOf, TEXT } from "./support.ts";

/** Opens View all and turns to its last page, checking that no earlier one takes a yes. Gives all that was read. */
async function readToEnd(person, surface) {
  let page = await person.open(surface, "View all");
  let text = textOf(page);
  while (labelsOf(page).includes("Next")) {
    expect(page.submit).toBeUndefined();
    expect(labelsOf(page).filter((label) => !/^(Back|Next|Decline|Can't do this)$/.test(label))).toEqual([]);
    page = await person.open(page, "Next");
    text += textOf(page);
  }
  return text;
}

describe("on a card with View all", () => {
  test.each([
    ["approve", { response: { type: "approval" } }, { "Your decision": ["Approve"] }, "approved"],
    ["done", { response: { type: "task" } }, { "Your decision": ["Done"] }, "done"],
    ["2", choice(["Blue", "Green"]), { "Your choice": ["Green"] }, "chose"],
    ["ack", { response: { type: "none" } }, {}, "acknowledged"],
  ])(
    "the reply %s gets a private pointer, and the last page takes the answer",
    async (word, fields, filling, reply) => {
      const bot = await startBot();
      const { item, card } = await bot.ask({ ...LONG, ...fields });
      const person = bot.slack.as("U1");
      for (const surface of [card, await person.openHome(), await listOf(bot, "U1")]) {
        expect(labelsOf(surface).filter((label) => !/^(Decline|Can't do this)$/.test(label))).toEqual([
          "View all",
        ]);
      }

      await person.reply(card, word);
      const pointer = await bot.tells("U1", /Open View all/);
      expect(await readToEnd(person, pointer)).toMatch(/First part[^]*End of Middle[^]*End of Last/);
      expect(await statusOf(bot, item)).toBe("open");
      expect(await person.submit(filling)).toMatchObject({ outcome: "closed" });
      expect((await bot.read(item)).answer.reply).toBe(reply);
    },
  );

  test("declining works from the card, the thread and the first page", async () => {
    const bot = await startBot();
    const person = bot.slack.as("U1");
    const ways = [
      (card) => person.click(card, "Decline"),
      (card) => person.reply(card, "decline"),
      async (card) => person.click(await person.open(card, "View all"), "Decline"),
    ];
    for (const [at, decline] of ways.entries()) {
      const { item, card } = await bot.ask({ ...LONG, key: `way-${at}` });
      await decline(card);
      expect((await bot.read(item)).answer.reply).toBe("declined");
    }
  });

  test("a revision under the last page sends the reader back to the first, with what they typed", async () => {
    const bot = await startBot();
    const { item, card } = await bot.ask(LONG);
    const person = bot.slack.as("U1");
    await readToEnd(person, card);
    await bot.ask({ ...LONG, title: "Deploy api 4.3?" });
    const { modal } = await person.submit({ "Your decision": ["Approve"], Note: "Go ahead" });
    expect(textOf(modal)).toMatch(/question changed[^]*Go ahead[^]*4\.3[^]*Page 1 of/);
    expect(modal.submit).toBeUndefined();
    expect(await statusOf(bot, item)).toBe("open");
  });
});

test("a credential typed in a modal, in a thread or by token is refused, and kept nowhere", async () => {
  const bot = await startBot();
  const person = bot.slack.as("U1");
  const client = await bot.tokenOf("U1");
  const words = `use ${githubToken}`;
  const text = await bot.ask({ ...TEXT, key: "text" });
  const approval = await bot.ask();
  const form = await bot.ask({
    key: "form",
    response: { type: "form", fields: [{ type: "text", label: "Remark" }] },
  });

  await person.open(form.card, "Fill in");
  expect((await person.submit({ Remark: words })).errors.Remark).toMatch(/a GitHub token/);

  const replies = [
    [text.card, words],
    [text.card, `*${githubToken}*`],
    [text.card, `<https://example.com/?key=${githubToken}|this>`],
    [approval.card, `decline: ${words}`],
    [approval.card, words],
  ];
  for (const [card, reply] of replies) await person.reply(card, reply);
  await expect
    .poll(() => person.notices().filter((notice) => /a GitHub token.*Delete/.test(textOf(notice))))
    .toHaveLength(replies.length);

  const byToken = [
    [text.item, { reply: "answered", note: words }],
    [form.item, { reply: "submitted", values: [{ label: "Remark", value: words }] }],
  ];
  const responses = [];
  for (const [{ id }, reply] of byToken) {
    responses.push(
      (await client.post(`/v1/items/${id}/answer`, { revision: 1, clientKey: id, ...reply })).body,
    );
  }
  expect(responses.map(({ code }) => code)).toEqual(["credential_refused", "credential_refused"]);

  expect(await bot.mail()).toEqual([]);
  const tables = await Promise.all(
    ["items", "audit", "receipts"].map((table) => bot.sql`select * from ${bot.sql(table)}`),
  );
  expect(JSON.stringify([tables, responses, bot.logs, person.notices()])).not.toContain(githubToken.slice(4));
});
