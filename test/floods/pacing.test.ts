import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { pacedBot } from "./support.ts";

test("a channel's cards go urgent first and then by turns between agents, and none is turned away", async () => {
  const bot = await pacedBot();
  const quiet = await bot.addAgent({ name: "quiet" });
  await bot.whileShut("chat.postMessage", async () => {
    for (const title of ["Busy 1", "Busy 2"]) await bot.post({ title });
    await bot.post({ title: "Quiet" }, quiet);
    await bot.post({ title: "Urgent", priority: "urgent" });
    // The pacer may have chosen its next card before that post, and be about to ask for room.
    await sleep(300);
  });
  await expect.poll(bot.titles).toEqual(["Urgent", "Quiet", "Busy 1", "Busy 2"]);
  expect(bot.slack.calls("chat.postMessage")).toHaveLength(4);
});

test("one channel's queue does not hold up another's", async () => {
  const bot = await pacedBot();
  bot.slack.directory.addChannel({ id: "C2" });
  await bot.admin.put("/v1/admin/inboxes/other", { channel: "C2" });
  await bot.admin.patch("/v1/admin/agents/deployer", { inboxes: ["default", "other"] });
  await bot.whileShut("post C1", async () => {
    await bot.post({ title: "Stuck" });
    await bot.post({ title: "Free", inbox: "other" });
    await bot.slack.messageWith("Free", "C2");
    expect(bot.titles()).toEqual([]);
  });
});

test("twenty quick revisions cost at most three edits, and the last one is shown", async () => {
  const bot = await pacedBot();
  const { card } = await bot.ask({ title: "Revision 0" });
  for (let revision = 1; revision <= 20; revision++)
    await bot.post({ key: "deploy", title: `Revision ${revision}` });
  await bot.shows(card, "Revision 20");
  expect(bot.slack.calls("chat.update").length).toBeLessThanOrEqual(3);
});

test("with the edits that agents may use spent, a person's click is still drawn", async () => {
  const bot = await pacedBot();
  const clicked = await bot.ask({ key: "clicked" });
  const revised = await bot.ask({ key: "revised" });
  await bot.sql`insert into slack_budget (bucket, calls) values ('chat.update', array_fill(clock_ms(), array[40]))`;
  await bot.post({ key: "revised", title: "Changed" });
  await bot.slack.as("U1").click(clicked.card, "Approve");

  await bot.shows(clicked.card, /Approved/);
  expect(textOf(bot.slack.current(revised.card))).not.toContain("Changed");
  await bot.advance(62);
  await bot.shows(revised.card, "Changed");
});

test("a Retry-After that one replica got stops that method on the next, and no other method", async () => {
  const bot = await pacedBot();
  const { card } = await bot.ask({ key: "first" });
  const limited = bot.slack.faults.rateLimit("chat.update", { retryAfter: 300, times: 1 });
  await bot.slack.as("U1").click(card, "Approve");
  await limited.reached;
  await bot.restart();

  const second = await bot.ask({ key: "second" });
  await bot.slack.as("U1").click(second.card, "Approve");
  await bot.ask({ key: "third" });
  expect(bot.slack.calls("chat.update")).toHaveLength(1);
  await bot.advance(301);
  await bot.shows(card, /Approved/);
  await bot.shows(second.card, /Approved/);
});

test("a click on a card that is behind gets it redrawn ahead of the queue", async () => {
  const bot = await pacedBot();
  const { card } = await bot.ask();
  await bot.sql`insert into slack_budget (bucket, calls) values ('chat.update', array_fill(clock_ms(), array[40]))`;
  await bot.post({ key: "deploy", title: "Changed" });
  await bot.slack.as("U1").click(card, "Approve");
  await bot.shows(card, "Changed");
});

test("an agent that names many strangers leaves the look-ups that a click needs", async () => {
  const bot = await pacedBot();
  const { item, card } = await bot.ask();
  for (let post = 0; post < 5; post++) {
    const responders = Array.from({ length: 25 }, (_, index) => `UX${post}N${index}`);
    await bot.agent.post("/v1/items", {
      key: `s${post}`,
      title: "?",
      response: { type: "task" },
      responders,
    });
  }
  await bot.slack.as("U2").click(card, "Approve");
  expect((await bot.read(item)).status).toBe("answered");
});
