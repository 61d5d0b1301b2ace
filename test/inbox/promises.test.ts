import * as fc from "fast-check";
import { expect, test } from "vitest";
import { labelsOf } from "../../src/sandbox/slack.ts";
import { startBot } from "../support/bot.ts";
import { later } from "../support/moves.ts";
import { hang, reset, startReceiver, status } from "../support/receiver.ts";

// Each revision offers options that name it, and each person picks their own. So an answer says who saw what.
const PEOPLE = ["U1", "U2"];
const HOLD_SECONDS = 50;
const RETRY_SECONDS = 100;

const step = (name, fields = {}) => fc.record({ do: fc.constant(name), ...fields });
/** How many drawings of the card ago the person looked. */
const click = { who: fc.constantFrom(...PEOPLE), age: fc.constantFrom(0, 0, 0, 1, 2) };
const steps = fc.oneof(
  { weight: 5, arbitrary: step("answer", click) },
  { weight: 4, arbitrary: step("undo", { age: click.age }) },
  { weight: 2, arbitrary: step("sendNow", { age: click.age }) },
  { weight: 3, arbitrary: step("look", { route: fc.constantFrom("item", "list", "mailbox") }) },
  { weight: 3, arbitrary: step("pass", { seconds: fc.constantFrom(HOLD_SECONDS, RETRY_SECONDS) }) },
  { weight: 2, arbitrary: step("post") },
  { weight: 2, arbitrary: step("receiver", { mode: fc.constantFrom("ok", "down", "500", "reset", "hang") }) },
  step("close"),
);
const ANSWER = { do: "answer", who: "U1", age: 0 };
const LOOK_THEN_UNDO = [[{ do: "look", route: "item" }], [{ do: "undo", age: 0 }]];
/** The steps of one group race each other. */
const history = fc
  .array(fc.array(steps, { minLength: 1, maxLength: 2 }), { minLength: 5, maxLength: 8 })
  .map((groups) => [[ANSWER], ...groups.slice(0, 2), ...LOOK_THEN_UNDO, ...groups.slice(2)]);
const rules = fc.record({
  undoSeconds: fc.constantFrom(0, HOLD_SECONDS),
  retrySeconds: fc.constantFrom(0, RETRY_SECONDS),
});

const isAct = ({ type, via }) => via !== undefined && type !== "answer.refused";

async function play(bot, session, webhook, groups) {
  const receiver = await startReceiver();
  const cards = [];
  /** Whatever reached the agent: `{revision, answer, id?}`. */
  const seen = [];
  /** Which post made each revision. */
  const takes = new Map();
  /** How many answers had been undone when each drawing was seen. */
  const undoneBefore = new Map();
  const clicked = [];
  let item;
  let posts = 0;

  const sawItem = ({ revision, answer }) => answer && seen.push({ revision, answer });
  const sawDelivery = ({ id, data }) => seen.push({ id, revision: data.item.revision, answer: data.answer });
  const press = async (age, prefix, people) => {
    const having = cards.filter((card) => labelsOf(card).some((label) => label.startsWith(prefix)));
    const card = having.at(-1 - age) ?? having[0];
    const label = card && labelsOf(card).find((each) => each.startsWith(prefix));
    if (!card) return;
    clicked.push(card);
    for (const who of people) await bot.slack.as(who).click(card, label);
  };
  const moves = {
    async post() {
      const take = ++posts;
      const options = PEOPLE.map((who) => ({ label: `${who} take ${take}` }));
      const fields = { key: "ask", session, title: `Take ${take}`, response: { type: "choice", options } };
      item = (await bot.agent.post("/v1/items", fields)).body;
      takes.set(item.revision, take);
      // Past the second in which a changed card takes no click.
      await bot.cardOf(item);
      if (item.revision > 1) await bot.advance(1);
    },
    answer: ({ who, age }) => press(age, who, [who]),
    undo: ({ age }) => press(age, "Undo", PEOPLE),
    sendNow: ({ age }) => press(age, "Send now", PEOPLE),
    close: async () => sawItem((await bot.agent.post(`/v1/items/${item.id}/close`, { reason: "Moot" })).body),
    pass: ({ seconds }) => later(bot, seconds),
    async look({ route }) {
      if (route === "item") sawItem(await bot.read(item));
      else if (route === "mailbox") (await bot.mail(`?session=${session}`)).forEach(sawDelivery);
      else (await bot.agent.get(`/v1/items?session=${session}`)).body.items.forEach(sawItem);
    },
    async receiver({ mode }) {
      receiver.answer = { ok: status(200), 500: status(500), reset, hang }[mode] ?? status(200);
      await (mode === "down" ? receiver.down() : receiver.up());
    },
  };

  if (webhook) {
    await moves.receiver({ mode: webhook });
    await bot.agent.put(`/v1/sessions/${session}`, { webhookUrl: receiver.url });
  }
  await moves.post();
  const count = async (isCounted) => (await bot.audit(item)).filter(isCounted).length;
  for (const group of groups) {
    // A stale click leaves the card due for a redraw. This spares the wait for the next tick.
    await bot.admin.patch("/v1/admin/inboxes/default", {});
    const card = await bot.cardOf(item);
    if (JSON.stringify(card.blocks) !== JSON.stringify(cards.at(-1)?.blocks)) cards.push(card);
    const [undone, acts] = await Promise.all([count(({ type }) => type === "answer.undone"), count(isAct)]);
    undoneBefore.set(card, undone);
    // Two changes to the clock, or to the receiver's port, would race in the test rather than in the server.
    const isSetting = (each) => ["pass", "post", "receiver"].includes(each.do);
    if (group.every(isSetting)) for (const each of group) await moves[each.do](each);
    else await Promise.all(group.map((each) => moves[each.do](each)));

    const allLate = clicked.splice(0).every((each) => undoneBefore.get(each) < undone);
    expect(allLate ? await count(isAct) : acts, "a click from before an undo does nothing").toBe(acts);
  }

  await moves.receiver({ mode: "ok" });
  await bot.advance(HOLD_SECONDS);
  await moves.look({ route: "list" });
  await moves.look({ route: "mailbox" });
  await bot.agent.delete(`/v1/sessions/${session}`);
  await receiver.down();
  for (const { body } of receiver.received) sawDelivery(body);
  return { seen, takes, events: await bot.audit(item) };
}

/** By the audit trail, the answer of each revision that was neither undone nor voided. */
function standing(events) {
  const answers = new Map();
  for (const { type, revision, choices } of events) {
    if (type === "item.answered") answers.set(revision, choices);
    if (type === "answer.undone" || type === "answer.voided") answers.delete(revision);
  }
  return answers;
}

test("whatever happens in whatever order, the agent gets exactly the answers that stand", async () => {
  const bot = await startBot({ settings: { webhookTimeoutMs: 60 } });
  const happened = new Set();
  let runs = 0;

  const webhook = fc.constantFrom(undefined, "ok", "down", "500", "hang");
  const property = fc.property(rules, webhook, history, async (chosen, mode, groups) => {
    await bot.admin.patch("/v1/admin/inboxes/default", chosen);
    const { seen, takes, events } = await play(bot, `run-${runs++}`, mode, groups);
    for (const { type, cause } of events) happened.add(cause ?? type);
    const answers = standing(events);

    for (const { revision, answer } of seen) {
      const meant = [`${answer.by[0].id} take ${takes.get(revision)}`];
      expect(answer.choices, "an answer belongs to the revision that was seen").toEqual(meant);
      expect(answer.choices, "what the agent saw was never undone").toEqual(answers.get(revision));
    }
    for (const revision of answers.keys()) {
      const sightings = seen.filter((each) => each.revision === revision);
      expect(sightings, "an answer that stands arrives").not.toEqual([]);
      expect(new Set(sightings.flatMap(({ id }) => id ?? [])).size, "under one id").toBeLessThanOrEqual(1);
    }
    for (const [at, { type, revision }] of events.entries()) {
      if (type !== "outcome.read") continue;
      const afterwards = events.slice(at).filter((each) => each.revision === revision);
      expect(afterwards.map((each) => each.type)).not.toContain("answer.undone");
    }
  });
  await fc.assert(property, { seed: 20_270_102, numRuns: 24, endOnFailure: true });

  expect([...happened]).toEqual(
    expect.arrayContaining(["answer.undone", "answer.voided", "undeliverable", "delivery.acknowledged"]),
  );
});
