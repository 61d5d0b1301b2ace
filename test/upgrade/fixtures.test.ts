import { createReadStream, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { decompress } from "../../src/store/backup-file.ts";
import { readMigrations } from "../../src/store/migrations.ts";
import { openBackup } from "../../src/store/restore.ts";
import { APPROVAL, startBot } from "../support/bot.ts";
import { wipedDatabase } from "../support/database.ts";
import { readEverything } from "./readings.ts";

const versions = readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name));

test.each(versions)("a backup made by %s opens whole, and its work goes on", async (version) => {
  const folder = join(import.meta.dirname, version);
  const recorded = JSON.parse(readFileSync(join(folder, "recorded.json"), "utf8"));
  const bot = await startBot();
  // This Slack is new, so it refuses the file that the old one was given.
  bot.expectsTrouble = true;
  await bot.stop();
  await wipedDatabase();
  const backup = await openBackup(
    decompress(createReadStream(join(folder, "backup.gz"))),
    await readMigrations(),
  );
  await backup.restoreInto(bot.sql, { isFinal: true });
  await bot.advance((recorded.at - Date.now()) / 1000);
  await bot.restart();

  const [agent, sleeper, person] = ["agent", "sleeper", "person"].map((name) =>
    bot.as(recorded.tokens[name]),
  );
  const readings = await readEverything({ agent, person, admin: bot.admin }, recorded.startedOnPlan);
  expect(readings).toMatchObject(recorded.readings);

  const item = async (key) => (await agent.get(`/v1/items?key=${key}`)).body.items[0];
  expect((await sleeper.get("/v1/deliveries")).body.deliveries).toMatchObject([
    { type: "item.answered", data: { item: { key: "undelivered" }, answer: { reply: "approved" } } },
  ]);
  expect((await item("held")).status).toBe("open");
  const other = await bot.tokenOf("U1");
  for (const key of ["half-approved", "flood-0"]) {
    const answer = { revision: 1, clientKey: key, reply: "approved" };
    expect((await other.post(`/v1/items/${(await item(key)).id}/answer`, answer)).body.taken).toBe(true);
  }
  // A button that the old release drew.
  await bot.slack.as("U1").click(recorded.card, "Approve");
  await bot.advance(301);
  for (const key of ["held", "half-approved", "flood-0", "revised"]) {
    await expect.poll(async () => (await item(key)).answer?.reply, { message: key }).toBe("approved");
  }

  const blocks = [{ type: "image", alt: "Error rate", fileId: recorded.fileId }];
  expect((await agent.post("/v1/items", { ...APPROVAL, blocks })).status).toBe(201);
  expect((await agent.post("/v1/items", { ...APPROVAL, key: "again", eventId: "run-7" })).status).toBe(409);
  await bot.stop();
  expect(bot.logs.filter((line) => line.level >= 50 && !line.msg.includes("invalid slack file"))).toEqual([]);
});
