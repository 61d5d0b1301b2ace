import { setTimeout as sleep } from "node:timers/promises";
import { close, post, waitOn } from "./agents.js";
import { cardFault, isRefusal } from "./evidence.js";

/** A person whose answer was acknowledged waits this long for a sign of it before someone else tries. */
const PATIENCE_MS = 40_000;

const outcomeOf = (item) => item.sightings.find(({ revision }) => revision === item.posts.length);
const isOpen = (item) =>
  item.card?.revision === item.posts.length && !/ by @|Closed|Expired/.test(item.card.text);

/** Posts the next revision, and gives its card once Slack shows it. */
async function ask(item, fields) {
  await post(item, item.posts.length + 1, fields);
  return item.until(() => item.card?.revision === item.posts.length && item.card);
}

/** People answer for as long as the card is open and the agent has heard nothing. */
async function settle({ item, people, random, signal }) {
  for (;;) {
    await item.until(() => outcomeOf(item) || isOpen(item));
    if (outcomeOf(item) || signal.aborted) return;
    const act = await people.answer(item, item.card, random.chance(0.7));
    const isRefused = () => item.notices.some((notice) => notice.user === act.user && isRefusal(notice));
    const mayBeTaken = act.ackMs !== undefined && act.revision === 1;
    await item.until(() => outcomeOf(item) || !isOpen(item) || isRefused(), mayBeTaken ? PATIENCE_MS : 3000);
    if (isOpen(item) && !outcomeOf(item)) await sleep(1000);
  }
}

/** Approves, and gives the card that offers Undo, if that is drawn in time. */
async function answerAndSeeHold({ item, people }) {
  const asked = await ask(item);
  const act = await people.answer(item, asked, true);
  const held = await item.until(() => item.card.controls.includes("Send now") && item.card, item.holdMs);
  return { asked, act, held };
}

/** What happens to an item before people settle it. `needs` narrows the items that a plot is given to. */
export const PLOTS = {
  click: { weight: 5, play: ({ item }) => ask(item) },
  reply: { weight: 2, needs: { type: "text" }, play: ({ item }) => ask(item) },
  comment: {
    async play({ item, people }) {
      await ask(item);
      await people.comment(item);
    },
  },
  rivals: {
    weight: 2,
    async play({ item, people, random }) {
      const card = await ask(item);
      const lag = random.pick([0, 0, 300, 1500]);
      await Promise.all([
        people.answer(item, card, true),
        sleep(lag).then(() => people.answer(item, card, false)),
      ]);
    },
  },
  undo: {
    weight: 3,
    needs: { holds: true },
    async play({ item, people, random }) {
      const { asked, act, held } = await answerAndSeeHold({ item, people });
      if (!held) return;
      // At once, in a race with the hold's end, or too late.
      const after = random.pick([0, 0, item.holdMs + random.between(-50, 50), item.holdMs + 700]);
      await sleep(Math.max(0, act.at + after - Date.now()));
      await people.press(item, act, held, "Undo");
      await item.until(() => isOpen(item), 1000);
      if (random.chance(0.5)) await people.press(item, act, asked, "Approve");
    },
  },
  "send now": {
    needs: { holds: true },
    async play({ item, people }) {
      const { act, held } = await answerAndSeeHold({ item, people });
      if (held) await people.press(item, act, held, "Send now");
    },
  },
  "late click": {
    async play({ item, people, random }) {
      const old = await ask(item);
      await ask(item);
      await sleep(random.pick([0, 1200, 1200]));
      await people.answer(item, old, true);
    },
  },
  "revise against an answer": {
    weight: 2,
    // An agent that waits on the item alone has no use for the answer to a revision that it has left.
    needs: { routes: ["mailbox", "webhook"] },
    async play({ item, people, random }) {
      const card = await ask(item);
      const lag = random.pick([0, 20, item.holdMs]);
      await Promise.all([people.answer(item, card, true), sleep(lag).then(() => ask(item))]);
    },
  },
  "close against an answer": {
    async play({ item, people, random }) {
      const card = await ask(item);
      const lag = random.pick([0, 20, item.holdMs]);
      await Promise.all([people.answer(item, card, true), sleep(lag).then(() => close(item))]);
    },
  },
  close: {
    async play({ item }) {
      await post(item, 1);
      await close(item);
    },
  },
  "expire against an answer": {
    async play({ item, random }) {
      await ask(item, { expiresInSeconds: 2 });
      await item.until(() => outcomeOf(item), random.between(1500, 2500));
    },
  },
  "stay open": { staysOpen: true, play: ({ item }) => ask(item) },
};

/** Resolves once the agent has the outcome and the card shows it. */
export async function play(scene) {
  const { item } = scene;
  const plot = PLOTS[item.plot];
  if (plot.staysOpen) return plot.play(scene);
  await Promise.all([
    item.route === "wait" && item.until(() => item.id).then(() => waitOn(item)),
    plot.play(scene).then(() => settle(scene)),
  ]);
  return item.until(() => !cardFault(item, outcomeOf(item)));
}
