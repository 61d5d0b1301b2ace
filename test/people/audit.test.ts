import { expect, test } from "vitest";
import { startBot } from "../support/bot.ts";
import { startCommand } from "../support/command.ts";
import { startReceiver } from "../support/receiver.ts";
import { TEXT } from "./support.ts";

async function exported(bot, ...flags) {
  const env = { ASKWIRE_URL: bot.url, ASKWIRE_ADMIN_TOKEN: bot.admin.token };
  const { code, stdout, stderr } = await startCommand(["audit", ...flags], env).ended;
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

test("the trail has each revision's content, and every vote, refusal, undo and delivery, with who and when", async () => {
  const receiver = await startReceiver();
  const bot = await startBot({ rules: { quorum: 2, undoSeconds: 60 }, agent: { webhookUrl: receiver.url } });
  await bot.ask();
  const { item, card } = await bot.ask({ title: "Deploy api 4.3?" });
  await bot.advance(2);
  for (const id of ["UGUEST", "U1", "U2"]) await bot.slack.as(id).click(card, "Approve");
  await bot.slack.as("U2").click(await bot.cardOf(item), "Undo");
  await bot.slack.as("U3").click(await bot.cardOf(item), "Decline");
  await bot.slack.as("U3").click(await bot.cardOf(item), "Send now");
  await bot.shows(card, /has it/);

  const events = await bot.audit(item);
  expect(events).toMatchObject([
    { type: "item.posted", revision: 1, agent: "deployer", content: { title: "Deploy api 4.2?" } },
    { type: "item.posted", revision: 2, content: { title: "Deploy api 4.3?" } },
    { type: "answer.refused", by: { id: "UGUEST" }, code: "may_not_answer" },
    { type: "item.voted", by: { id: "U1", name: "Developer" }, reply: "approved" },
    { type: "item.answered", by: { id: "U2" }, reply: "approved", via: "button" },
    { type: "answer.undone", by: { id: "U2" } },
    { type: "item.answered", by: { id: "U3" }, reply: "declined" },
    { type: "answer.sent_early", by: { id: "U3" } },
    { type: "delivery.acknowledged", route: "webhook" },
  ]);
  expect(Date.parse(events[2].at) - Date.parse(events[1].at)).toBeGreaterThanOrEqual(2000);
});

test("the database refuses to change or remove an event", async () => {
  const bot = await startBot();
  for (const statement of ["update audit set at = 0", "delete from audit", "truncate audit"]) {
    await expect(bot.sql.unsafe(statement)).rejects.toThrow(/append-only/);
  }
});

test("the export gives every event once and in order, over pages of many events and of large ones", async () => {
  const bot = await startBot();
  await bot.sql`insert into audit (at, event)
    select 0, json_build_object('type', 'filler', 'text', repeat('x', case when n % 500 = 0 then 2500000 else 1 end))
    from generate_series(1, 2600) n`;
  const ids = (await exported(bot))
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line).id);
  expect(ids).toEqual((await bot.sql`select id from audit order by at, id`).map(({ id }) => id));
  expect(await exported(bot, "--since", "2000-01-01")).not.toContain("filler");
  await expect(exported(bot, "--since", "yesterday")).rejects.toThrow(/since: must be an ISO 8601/);
});

test("CSV names who acted, and its cells stay text in a spreadsheet", async () => {
  const bot = await startBot();
  bot.slack.directory.addUser({ id: "U4", name: "@SUM(A1)" });
  const { item, card } = await bot.ask({ ...TEXT, session: "-nightly" });
  await bot.slack.as("U4").open(card, "Reply");
  await bot.slack.as("U4").submit('=1+1, "quoted"\nsecond line');

  const [head, posted, answered, end] = (await exported(bot, "--format", "csv", "--item", item.id)).split(
    "\r\n",
  );
  expect(head).toBe("id,at,type,inbox,agent,session,item,key,revision,by,name,via,reply,note,detail");
  expect(posted).toContain('""title"":""Deploy api 4.2?""');
  expect(answered.slice(answered.indexOf('"item.answered"'))).toBe(
    `"item.answered","default","deployer","'-nightly","${item.id}","deploy","1","U4","'@SUM(A1)","modal","answered","'=1+1, ""quoted""\nsecond line",`,
  );
  expect(end).toBe("");
});
