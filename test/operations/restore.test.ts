import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { labelsOf, pingsOf } from "../../src/sandbox/slack.ts";
import { compress, decompress } from "../../src/store/backup-file.ts";
import { backUp } from "../../src/store/backup.ts";
import { readMigrations } from "../../src/store/migrations.ts";
import { openBackup } from "../../src/store/restore.ts";
import { eventsOf, NOTICE, statusOf, threadShows } from "../people/support.ts";
import { botWithStarters } from "../sessions/support.ts";
import { startBot } from "../support/bot.ts";
import { wipedDatabase } from "../support/database.ts";
import { hang, startReceiver } from "../support/receiver.ts";

const KNOWN = await readMigrations();

/** Backs the database up, and gives the function that goes back to it. Slack stays as it is. */
async function backedUp(bot) {
  await expect.poll(async () => (await bot.sql`select from cards where due_at is not null`).count).toBe(0);
  const bytes = await buffer(compress(backUp(bot.sql, KNOWN)));
  return async (whileStopped?) => {
    await bot.stop();
    await wipedDatabase();
    await (await openBackup(decompress(Readable.from([bytes])), KNOWN)).restoreInto(bot.sql);
    await whileStopped?.();
    await bot.restart();
  };
}

test("a reply that approved a later revision approves nothing, and the card asks the restored question", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask({ title: "Deploy to production?" });
  const restore = await backedUp(bot);
  await bot.ask({ title: "Deploy to staging?" });
  await bot.slack.as("U1").reply(card, "approve");
  await restore();

  await bot.tells("U1", /restored from a backup/);
  expect(labelsOf(await bot.shows(card, "Deploy to production?"))).toContain("Approve");
  expect([await statusOf(bot, item), await bot.mail()]).toEqual(["open", []]);
  await bot.advance(2);
  await bot.slack.as("U1").click(await bot.cardOf(item), "Approve");
  expect(await statusOf(bot, item)).toBe("answered");
});

test("a reply to the later question that the card still shows is no answer", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask({ title: "Deploy to production?" });
  const restore = await backedUp(bot);
  await bot.ask({ title: "Deploy to staging?" });
  await restore(() => bot.slack.faults.gate("chat.update"));
  await expect.poll(async () => (await bot.sql`select from items where due_at is null`).count).toBe(1);
  await expect.poll(() => bot.slack.openSockets).toBe(1);

  await bot.slack.as("U1").reply(card, "approve");
  await bot.tells("U1", /card changed/);
  expect(await statusOf(bot, item)).toBe("open");
});

test.for([
  ["held", { undoSeconds: 300 }, {}],
  ["waiting in the mailbox", {}, {}],
  ["unread, and needed no reply", {}, { needsReply: false }],
])(
  "an approval that was %s at the backup, and undone since, is asked for again",
  async ([, rules, fields]) => {
    const bot = await startBot({ rules });
    const { item, card } = await bot.ask(fields);
    await bot.slack.as("U1").click(card, "Approve");
    const restore = await backedUp(bot);
    await bot.slack.as("U1").click(await bot.cardOf(item), "Undo");
    await restore();

    expect(pingsOf(await threadShows(bot, card, /answered again/))).toEqual(["U1"]);
    await bot.advance(301);
    expect([await statusOf(bot, item), await bot.mail()]).toEqual(["open", []]);
    expect(await eventsOf(bot, item, "answer.voided")).toHaveLength(1);
  },
);

test("so is one whose first attempt at the webhook was under way, since that may have sent nothing", async () => {
  const receiver = await startReceiver(hang);
  const bot = await startBot({ agent: { webhookUrl: receiver.url } });
  const { item, card } = await bot.ask();
  await bot.slack.as("U1").click(card, "Approve");
  await receiver.request();
  const restore = await backedUp(bot);
  await receiver.down();
  await restore();
  expect([await statusOf(bot, item), await bot.mail()]).toEqual(["open", []]);
});

test("a card stays in the conversation that its inbox has left, and nothing is left overdue", async () => {
  const bot = await startBot({ rules: { channel: "U1", undoSeconds: 300 } });
  const { item, card } = await bot.ask();
  await bot.slack.as("U1").click((await bot.ask(NOTICE)).card, "Acknowledge");
  await bot.admin.patch("/v1/admin/inboxes/default", { channel: "C1" });
  await (
    await backedUp(bot)
  )();

  await expect.poll(() => bot.sql`select from items where due_at <= clock_ms()`).toHaveLength(0);
  expect(await bot.cardOf(item)).toMatchObject({ channel: card.channel, ts: card.ts });
});

test("a vote is asked for again; what the agent had seen, an acknowledgement and an unawaited task stay", async () => {
  const bot = await startBot();
  const answered = async (fields, label) => {
    const { item, card } = await bot.ask(fields);
    await bot.slack.as("U1").click(card, label);
    return item;
  };
  const voted = await answered({ key: "voted", quorum: 2 }, "Approve");
  const kept = [
    await answered({}, "Approve"),
    await answered(NOTICE, "Acknowledge"),
    await answered({ key: "task", response: { type: "task" }, needsReply: false }, "Done"),
  ];
  await bot.read(kept[0]);
  await (
    await backedUp(bot)
  )();

  await bot.shows(await bot.cardOf(voted), /0 of 2/);
  for (const item of kept) expect(await statusOf(bot, item)).toBe("answered");
});

test("a session is not told again what it was told after the backup, and its card can stop it again", async () => {
  const bot = await botWithStarters();
  const { card } = await bot.start({ task: "Fix the build" });
  const before = await bot.allMail();
  const restore = await backedUp(bot);
  await bot.slack.as("U1").reply(card, "Run the migration");
  await bot.slack.as("U1").click(bot.slack.current(card), "Stop");
  await bot.shows(card, /stopped/);
  await restore();

  await bot.tells("U1", /restored from a backup/);
  expect(await bot.allMail()).toEqual(before);
  await expect.poll(() => labelsOf(bot.slack.current(card))).toContain("Stop");
});
