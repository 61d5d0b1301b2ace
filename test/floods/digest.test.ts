import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { labelsOf, textOf } from "../../src/sandbox/slack.ts";
import { pacedBot, times } from "./support.ts";

const numbered = (count) => Array.from({ length: count }, (_, index) => ({ title: `Ask ${index + 1}?` }));
const statuses = (bot, items) => Promise.all(items.map(async (item) => (await bot.read(item)).status));

/** Waits until the person's modal shows this. */
async function modalShowing(person, wanted) {
  await expect.poll(() => textOf(person.modal())).toMatch(wanted);
  return person.modal();
}

test("ten waiting cards stay cards, and the eleventh makes a digest", async () => {
  const bot = await pacedBot();
  const kinds = async () => (await bot.sql`select kind from cards`).map(({ kind }) => kind);
  await bot.whileShut("chat.postMessage", async () => {
    for (const ask of numbered(10)) await bot.post(ask);
    expect(await kinds()).toEqual(times(10, "item"));
    await bot.post();
    await expect.poll(kinds).toEqual(["digest"]);
  });
  expect(textOf(await bot.slack.messageWith("Digest"))).toMatch(/11 asks are waiting[^]*deployer 11/);
});

test("in a flood an urgent ask gets its own card, first, and the rest read as posted", async () => {
  const bot = await pacedBot();
  const { items } = await bot.flood([...numbered(14), { title: "Fire?", priority: "urgent" }], 14);
  expect(bot.titles()).toEqual(["Fire?", "14 asks are waiting"]);
  for (const item of items)
    await expect.poll(async () => (await bot.read(item)).card).toEqual({ state: "posted" });
});

test("past ten waiting urgent asks, the rest of those head the digest and its Review", async () => {
  const bot = await pacedBot();
  const urgent = numbered(14).map(({ title }) => ({ title: `Urgent ${title}`, priority: "urgent" }));
  const { digest } = await bot.flood([...numbered(2), ...urgent], 6);
  expect(textOf(digest)).toMatch(/4 are urgent\n• Urgent Ask 11\?/);
  expect(textOf(await bot.slack.as("U1").open(digest, "Review"))).toMatch(
    /Urgent Ask 11[^]*Urgent Ask 14[^]*\nAsk 1\?/,
  );
});

test("Review steps through the asks, each answerable in place, with its Undo", async () => {
  const bot = await pacedBot({ rules: { undoSeconds: 300 } });
  const { items, digest } = await bot.flood(numbered(12));
  const person = bot.slack.as("U2");
  const second = await person.open(await person.open(digest, "Review"), "Next");
  expect(textOf(second)).toMatch(/6–10 of 12 questions/);

  await person.click(second, { label: "Decline", after: "Ask 6?" });
  const after = await modalShowing(person, /of 11 questions[^]*Settled lately\nAsk 6\?/);
  await person.click(after, "Undo");
  await person.click(await modalShowing(person, /of 12 questions/), { label: "Approve", after: "Ask 6?" });
  await bot.advance(301);
  expect(await bot.read(items[5])).toMatchObject({ answer: { reply: "approved", by: [{ id: "U2" }] } });
  await bot.shows(digest, "11 asks are waiting");
});

test("a modal opened from Review answers its ask, and Review is up to date underneath", async () => {
  const bot = await pacedBot();
  const { items, digest } = await bot.flood([
    { title: "Which name?", response: { type: "text" } },
    ...numbered(11),
  ]);
  const person = bot.slack.as("U1");
  await person.open(await person.open(digest, "Review"), "Reply");
  await person.submit("Aardvark");
  await modalShowing(person, /of 11 questions/);
  expect((await bot.read(items[0])).answer.note).toBe("Aardvark");
});

test("a guest who answers in Review is refused there", async () => {
  const bot = await pacedBot();
  const { items, digest } = await bot.flood(numbered(11));
  const guest = bot.slack.as("UGUEST");
  await guest.click(await guest.open(digest, "Review"), { label: "Approve", after: "Ask 1?" });
  await modalShowing(guest, /Only full members/);
  expect((await bot.read(items[0])).status).toBe("open");
});

test("asks appear once only where content, metadata and rules all match", async () => {
  const bot = await pacedBot();
  const other = await bot.addAgent({ name: "other", owner: "U2" });
  const { digest } = await bot.flood([
    ...times(6),
    ...times(3, { by: other }),
    { metadata: { host: "b" } },
    { responders: ["owner"] },
    { responders: ["owner"], by: other },
  ]);
  const review = textOf(await bot.slack.as("U1").open(digest, "Review"));
  expect(review).toMatch(/of 4 questions[^]*Asked 9 times, by deployer, other/);
  expect(review.match(/Asked \d+ times/g)).toHaveLength(1);
});

async function answerAll(person, review) {
  const confirming = await person.open(
    review,
    labelsOf(review).find((label) => label.startsWith("Answer all")),
  );
  await person.select(confirming, "Approve");
  return { confirming, submission: await person.submit() };
}

test("answer all covers exactly the ids and rounds that were shown", async () => {
  const bot = await pacedBot();
  const { items, digest } = await bot.flood(times(12));
  const person = bot.slack.as("U1");
  const review = await person.open(digest, "Review");
  const late = await bot.whileShut("chat.postMessage", () =>
    Promise.all(times(12).map((ask) => bot.post(ask))),
  );
  await expect.poll(async () => (await bot.read(late[0])).card.state).toBe("posted");
  await bot.post({ key: items[3].key, title: "Drop the database?" });
  expect(await statuses(bot, items)).not.toContain("answered");

  await answerAll(person, review);
  await bot.tells("U1", /Answered 11 of 12/);
  expect(await bot.mail()).toHaveLength(11);
  expect(await statuses(bot, items)).toEqual(items.map((_, index) => (index === 3 ? "open" : "answered")));
  expect(await statuses(bot, late)).not.toContain("answered");
});

test("one Undo takes back all, and a late copy of the confirmation does not bring them back", async () => {
  const bot = await pacedBot({ rules: { undoSeconds: 300 } });
  const { items, digest } = await bot.flood(times(12));
  const person = bot.slack.as("U1");
  const { confirming } = await answerAll(person, await person.open(digest, "Review"));
  await person.click(await bot.tells("U1", /Answered 12 of 12/), "Undo");
  await bot.tells("U1", /Undid 12 of 12/);

  await person.submit({}, confirming);
  await bot.advance(301);
  expect(await statuses(bot, items)).toEqual(times(12, "open"));
});

test("an answer to all that was committed before a crash is carried out afterwards", async () => {
  const bot = await pacedBot();
  const { items, digest } = await bot.flood(times(12));
  await bot.slack.as("U1").open(digest, "Review");
  await bot.stop();
  await bot.sql`update bulk_answers set goal = 'answer', reply = '{"reply":"declined"}', lease = 'dead', due_at = clock_ms()`;
  await bot.restart();
  await expect.poll(() => statuses(bot, items)).toEqual(times(12, "answered"));
});

test("a digest's thread answers nothing, and says so", async () => {
  const bot = await pacedBot();
  const { items, digest } = await bot.flood(times(11));
  await bot.slack.as("U1").reply(digest, "approve");
  await bot.tells("U1", /answers none/);
  expect(await statuses(bot, items)).not.toContain("answered");
  expect(await bot.mail()).toEqual([]);
});

test("an agent's comment lands in the digest's thread under its ask's title, and a revision leaves the digest", async () => {
  const bot = await pacedBot();
  const { items, digest } = await bot.flood(numbered(11));
  await bot.agent.post(`/v1/items/${items[0].id}/comments`, { text: "Still needed" });
  await expect
    .poll(() => bot.slack.thread(digest).map(textOf).join())
    .toMatch(/About "Ask 1\?"[^]*Still needed/);
  await bot.post({ key: items[1].key, title: "Now on its own?" });
  await bot.slack.messageWith("Now on its own?");
  await bot.shows(digest, "10 asks are waiting");
});

test("when Slack refuses a digest's channel, every agent in it is told", async () => {
  const bot = await pacedBot();
  bot.slack.directory.channels.get("C1").members.delete("UBOT");
  await bot.whileShut("chat.postMessage", async () => {
    for (const ask of numbered(11)) await bot.post(ask);
    await expect.poll(async () => (await bot.sql`select from cards`).count).toBe(1);
  });
  await expect.poll(async () => (await bot.mail()).map(({ type }) => type)).toEqual(times(11, "item.failed"));
  await bot.slack.as("U1").inviteBot("C1");
  await bot.slack.messageWith("11 asks are waiting");
});

test("the second half of a double click does not approve the ask that moved up in Review", async () => {
  const bot = await pacedBot();
  const { items, digest } = await bot.flood(numbered(11));
  const person = bot.slack.as("U1");
  const review = await person.open(digest, "Review");
  const approve = async (after) => {
    await person.click(review, { label: "Approve", after });
    return (await statuses(bot, items)).filter((status) => status === "answered").length;
  };
  // Slack's clock stands still, so the second click is as quick as can be, but reaches us late.
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  expect(await approve("Ask 1?")).toBe(1);
  await sleep(700);
  expect(await approve("Ask 2?")).toBe(1);

  vi.useRealTimers();
  expect(await approve("Ask 2?")).toBe(2);
});

test("after its inbox moves, a flood goes to a digest in the new conversation", async () => {
  const bot = await pacedBot();
  const { digest } = await bot.flood(numbered(11));
  bot.slack.directory.addChannel({ id: "C2" });
  await bot.admin.patch("/v1/admin/inboxes/default", { channel: "C2" });
  await bot.whileShut("chat.postMessage", () => Promise.all(times(12).map((ask) => bot.post(ask))));
  await bot.slack.messageWith("Digest", "C2");
  expect(textOf(bot.slack.current(digest))).toContain("11 asks are waiting");
});

test("one reminder does for a whole digest, and someone newly named in it is mentioned", async () => {
  const bot = await pacedBot({ rules: { remindAfterSeconds: 30 } });
  const { digest } = await bot.flood(numbered(11));
  const thread = () => bot.slack.thread(digest).map(textOf);
  await bot.whileShut("chat.postMessage", async () => {
    await Promise.all(times(12, { notify: ["U3"] }).map((ask) => bot.post(ask)));
  });
  await expect.poll(thread).toEqual([expect.stringMatching(/U3.*asks for you/)]);
  await bot.advance(31);
  await expect
    .poll(
      async () =>
        (await bot.sql`select from items where due_at is not null union all select from notes`).count,
    )
    .toBe(0);
  expect(thread().filter((text) => /^Reminder[^@]*$/.test(text))).toHaveLength(1);
});

test("a voter and the requester find an approval at the end of Review, and can decline it", async () => {
  const bot = await pacedBot({ rules: { quorum: 2 } });
  const { items, digest } = await bot.flood([{ title: "Mine?", requester: "U1" }, ...times(10)]);
  const person = bot.slack.as("U1");
  const review = await person.open(digest, "Review");
  expect(textOf(review)).toMatch(/Asked 10 times[^]*Mine\?/);
  await answerAll(person, review);
  await bot.tells("U1", /Answered 10 of 10/);

  for (const after of ["Mine?", "Deploy api"])
    await person.click(await person.open(digest, "Review"), { label: "Decline", after });
  expect(await statuses(bot, items.slice(0, 3))).toEqual(["answered", "answered", "open"]);
});

test("each ask of a digest that opens again is named in its thread", async () => {
  const bot = await pacedBot();
  const { digest } = await bot.flood(numbered(11).map((ask) => ({ ...ask, requester: "U2" })));
  const person = bot.slack.as("U1");
  for (const title of ["Ask 1?", "Ask 2?"]) {
    await person.click(await person.open(digest, "Review"), { label: "Decline", after: title });
    await person.click(await modalShowing(person, /Settled lately/), "Undo");
  }
  await expect
    .poll(() => bot.slack.thread(digest).map(textOf).join("\n"))
    .toMatch(/"Ask 1\?": The answer was undone[^]*"Ask 2\?": The answer was undone/);
});
