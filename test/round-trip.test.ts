import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { labelsOf, textOf } from "../src/sandbox/slack.ts";
import { delivery } from "../src/wire/delivery.ts";
import { item as itemSchema } from "../src/wire/item.ts";
import { startBot } from "./support/bot.ts";
import { startReceiver } from "./support/receiver.ts";

describe.each(["socket", "http"])("in %s mode", (mode) => {
  test("an ask is shown, approved, changed in place, and heard by a wait, a webhook and nobody twice", async () => {
    const receiver = await startReceiver();
    const bot = await startBot({ mode, agent: { webhookUrl: receiver.url } });
    const { item, card } = await bot.ask({ session: "release", metadata: { run: 7 } });
    expect(textOf(card)).toMatch(/deployer.*release/);
    expect(labelsOf(card)).toEqual(["Approve", "Decline", expect.stringMatching(/^Add a note/)]);

    const waiting = bot.read(item, "?wait=30&revision=1");
    expect(await bot.slack.as("U2").click(card, "Approve")).toMatchObject({ acked: true });

    const answer = { reply: "approved", by: [{ id: "U2", name: "Reviewer" }] };
    expect(itemSchema.parse(await waiting)).toMatchObject({
      status: "answered",
      answer,
      card: { state: "posted" },
    });
    const { raw, headers } = await receiver.request();
    expect(delivery.parse(new Webhook(bot.agent.webhookSecret).verify(raw, headers))).toMatchObject({
      id: headers["webhook-id"],
      type: "item.answered",
      data: { session: "release", answer, item: { id: item.id, revision: 1, metadata: { run: 7 } } },
    });
    expect(labelsOf(await bot.shows(card, /deployer has it/))).toEqual([]);
    expect(bot.slack.messages()).toHaveLength(1);
    expect(await bot.mail("?session=*")).toEqual([]);
  });

  test("a form is filled in a modal, with errors beside the field, and its values arrive typed and in order", async () => {
    const bot = await startBot({ mode });
    const fields = [
      { type: "text", label: "Name", required: true },
      { type: "number", label: "Replicas" },
      { type: "select", label: "Region", options: ["eu", "us"] },
      { type: "boolean", label: "Canary" },
      { type: "text", label: "Remark" },
    ];
    const { item, card } = await bot.ask({ response: { type: "form", fields } });
    const person = bot.slack.as("U1");
    await person.open(card, "Fill in");

    const refused = await person.submit({ Name: "   ", Replicas: 2.5, Region: ["us"] });
    expect(Object.keys(refused.errors)).toEqual(["Name"]);
    expect(await person.submit({ Name: "api" })).toMatchObject({ outcome: "closed" });

    expect((await bot.read(item)).answer.values).toEqual([
      { label: "Name", value: "api" },
      { label: "Replicas", value: 2.5 },
      { label: "Region", value: "us" },
      { label: "Canary", value: false },
    ]);
    await bot.shows(card, /Name: api\n.*Replicas: 2.5\n.*Region: us/);
  });
});

const choice = (labels, more = {}) => ({
  type: "choice",
  options: labels.map((label) => ({ label })),
  ...more,
});
const FIVE = ["One", "Two", "Three", "Four", "Five"];

test.each([
  ["a decline", { type: "approval" }, (person, card) => person.click(card, "Decline"), { reply: "declined" }],
  ["a task that is done", { type: "task" }, (person, card) => person.click(card, "Done"), { reply: "done" }],
  [
    "a task that is not",
    { type: "task" },
    (person, card) => person.click(card, "Can't do this"),
    { reply: "not-done" },
  ],
  [
    "an acknowledgement",
    { type: "none" },
    (person, card) => person.click(card, "Acknowledge"),
    { reply: "acknowledged" },
  ],
  [
    "a choice by button",
    choice(["Blue", "Green"]),
    (person, card) => person.click(card, "Green"),
    { reply: "chose", choices: ["Green"] },
  ],
  [
    "a choice by select",
    choice(FIVE),
    (person, card) => person.select(card, "4. Four").then(() => person.click(card, "Submit")),
    { reply: "chose", choices: ["Four"] },
  ],
  [
    "several choices",
    choice(["Blue", "Green", "Red"], { multiple: true }),
    (person, card) => person.select(card, ["3. Red", "1. Blue"]).then(() => person.click(card, "Submit")),
    { reply: "chose", choices: ["Blue", "Red"] },
  ],
  [
    "own words in place of a choice",
    choice(["Blue", "Green"]),
    (person, card) => person.open(card, "Other").then(() => person.submit("Neither")),
    { reply: "answered", note: "Neither" },
  ],
  [
    "a text",
    { type: "text" },
    (person, card) => person.open(card, "Reply").then(() => person.submit("a < b & <!channel>")),
    { reply: "answered", note: "a < b & <!channel>" },
  ],
])("%s reaches the agent as it was given", async (_name, response, give, reply) => {
  const bot = await startBot();
  const { item, card } = await bot.ask({ response });
  await give(bot.slack.as("U3"), card);
  expect((await bot.read(item)).answer).toEqual({ ...reply, by: [{ id: "U3", name: "Operator" }] });
  await bot.shows(card, /Operator|U3/);
});

test("Submit with nothing selected records nothing and says what to do", async () => {
  const bot = await startBot();
  const { item, card } = await bot.ask({ response: choice(FIVE) });
  await bot.slack.as("U1").click(card, "Submit");
  await bot.tells("U1", /Select an option first/);
  expect((await bot.read(item)).status).toBe("open");
});
