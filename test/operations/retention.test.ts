import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";

const DAY = 86_400;
const PNG = Buffer.from("89504e470d0a1a0a", "hex");
const keysOf = async (bot) => (await bot.sql`select key from items order by key`).map(({ key }) => key);

test("retentionDays prunes what has been settled that long, and never what is open, undelivered or younger", async () => {
  const bot = await startBot({ rules: { retentionDays: 30 } });
  const close = async ({ item }) => {
    await bot.agent.post(`/v1/items/${item.id}/close`, { reason: "Done" });
    return bot.cardOf(item);
  };
  const old = await bot.ask({ key: "old", eventId: "event-1" });
  await close(old);
  await bot.ask({ key: "open" });
  const undelivered = await bot.ask({ key: "undelivered" });
  await bot.slack.as("U1").click(undelivered.card, "Approve");
  await bot.cardOf(undelivered.item);
  await bot.advance(120);
  await close(await bot.ask({ key: "younger" }));

  await bot.advance(30 * DAY - 60);
  await bot.restart();
  await expect.poll(() => keysOf(bot)).toEqual(["open", "undelivered", "younger"]);
  expect(await bot.audit(old.item)).toEqual([]);
  expect((await bot.sql`select from cards`).count).toBe(3);
  expect(await bot.mail()).toHaveLength(1);
  const again = await bot.agent.post("/v1/items", {
    key: "x",
    title: "x",
    response: { type: "none" },
    eventId: "event-1",
  });
  expect(again.body.code).toBe("already_posted");
});

test("pruning goes on past one batch, and leaves an inbox without the rule alone", async () => {
  const bot = await startBot({ rules: { retentionDays: 1, postsPerMinute: 10_000 } });
  await bot.admin.put("/v1/admin/inboxes/archive", { channel: "C1" });
  await bot.admin.patch("/v1/admin/agents/deployer", { inboxes: ["default", "archive"] });
  const notice = (key, inbox) =>
    bot.agent.post("/v1/items", { key, inbox, title: key, response: { type: "none" } });
  await Promise.all([
    notice("kept", "archive"),
    ...Array.from({ length: 210 }, (_, n) => notice(`n${n}`, "default")),
  ]);
  await bot.advance(7 * DAY + 1);
  const unfinished = async () =>
    (
      await bot.sql`select from items i join cards c using (id) where i.phase = 'open' or c.due_at is not null`
    ).count;
  await expect.poll(unfinished).toBe(0);
  await bot.advance(DAY + 1);
  await bot.restart();
  await expect.poll(() => keysOf(bot)).toEqual(["kept"]);
});

test("an upload that no item shows is deleted after a day", async () => {
  const bot = await startBot();
  const upload = async () => (await bot.agent.post("/v1/files", PNG)).body.fileId;
  const [shown] = [await upload(), await upload()];
  await bot.ask({ blocks: [{ type: "image", alt: "A chart", fileId: shown }] });
  await bot.advance(DAY + 1);
  const fresh = await upload();
  await bot.restart();
  await expect
    .poll(async () => (await bot.sql`select id from files order by id`).map(({ id }) => id))
    .toEqual([shown, fresh]);
});

test("deleting an inbox leaves who answered what in the audit trail, and none of their words", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask({ title: "Feed the aardvark?" });
  await bot.slack.as("U2").reply(card, "decline: the aardvark is full");
  await bot.admin.delete("/v1/admin/inboxes/default");
  const events = await bot.audit(item);
  expect(events).toContainEqual(
    expect.objectContaining({ reply: "declined", by: { id: "U2", name: "Reviewer" } }),
  );
  expect(JSON.stringify(events)).not.toContain("aardvark");
});

test("moving an inbox is announced in the conversation that it leaves", async () => {
  const bot = await startBot();
  bot.slack.directory.addChannel({ id: "C2" });
  await bot.admin.patch("/v1/admin/inboxes/default", { channel: "C2" });
  expect(await bot.slack.messageWith("moved the inbox")).toMatchObject({ channel: "C1" });
});
