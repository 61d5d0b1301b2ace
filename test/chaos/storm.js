import { setTimeout as sleep } from "node:timers/promises";
import { readMailbox, sawItem } from "./agents.js";
import { faultsOf, midCall } from "./faults.js";
import { ItemHistory } from "./history.js";
import { play, PLOTS } from "./plots.js";
import { randomFor } from "./random.js";

const ROUND_MS = 1200;
/** After this many kills the faults pause, since only a calm shows how soon work resumes. */
const KILLS_PER_CALM = 70;
/** Enough for a lease to run out, and then for people to give up on an answer and give another. */
const CALM_MS = 90_000;
const ITEMS_PER_SESSION = 10;

const DECK = Object.entries(PLOTS).flatMap(([plot, { weight = 1 }]) => Array(weight).fill(plot));

/** Rounds of new items, each with one kill and other faults, then a last read of everything. */
export async function storm(stage, { seed, items, kills, history, signal, progress, isCutShort }) {
  const { slack, fleet, receiver, agents, people } = stage;
  const random = randomFor(seed, "storm");
  const faults = faultsOf({ ...stage, random: randomFor(seed, "faults") });
  const playing = new Set();
  const complain = (who) => (error) => signal.aborted || history.surprises.push(`${who}: ${error.message}`);

  function startItem(number, afterMs) {
    const key = `item-${number}`;
    const own = randomFor(seed, key);
    const plot = own.pick(DECK);
    const { type = "approval", holds, routes = Object.keys(agents) } = PLOTS[plot].needs ?? {};
    const route = own.pick(routes);
    const place = own.pick(stage.inboxes.filter(({ holdMs }) => holdMs > 0 || !holds));
    const session = `session-${Math.floor(number / ITEMS_PER_SESSION)}`;
    const item = new ItemHistory({ key, plot, type, route, session, call: agents[route], ...place });
    history.items.set(key, item);
    const played = sleep(afterMs)
      .then(() => play({ item, people, random: own, signal }))
      .catch(complain(key))
      .finally(() => playing.delete(played));
    playing.add(played);
  }

  async function waitUntil(isDone, ms) {
    const deadline = Date.now() + ms;
    while (!isDone() && Date.now() < deadline) await sleep(100, undefined, { signal });
  }

  let deck = [];
  function nextFault() {
    if (deck.length === 0) deck = random.shuffled(Object.keys(faults));
    const kind = deck.pop();
    return history.during(kind, faults[kind]);
  }

  async function kill(isBeforeCalm) {
    await sleep(random.between(0.3, 0.9) * ROUND_MS);
    // Now and then the victim is one that is still starting.
    const victim = random.pick(
      random.chance(0.1) || fleet.listening.length === 0 ? fleet.all : fleet.listening,
    );
    const strike = () =>
      history.during("SIGKILL", () =>
        Promise.all((isBeforeCalm ? fleet.all : [victim]).map((each) => fleet.kill(each))),
      );
    await (random.chance(0.3) || isBeforeCalm ? midCall(slack, strike) : strike());
  }

  async function calm() {
    receiver.isFaulty = false;
    await fleet.untilListening(fleet.size);
    await slack.retryEvents();
    await waitUntil(() => playing.size === 0, CALM_MS);
    playing.clear();
  }

  async function keepReadingMail() {
    for (;;) await readMailbox(history, agents.mailbox, 55);
  }
  keepReadingMail().catch(complain("the mailbox"));

  // However few the rounds, every fault has its turn.
  const faultsPerRound = Math.ceil(Object.keys(faults).length / Math.max(1, kills - 1));
  for (let round = 1, isLast = false; !isLast; round++) {
    isLast = round === kills || isCutShort();
    const isBeforeCalm = isLast || round % KILLS_PER_CALM === 0;
    await fleet.untilListening(Math.min(2, fleet.size));
    // On a machine that cannot keep up, the next round waits: a backlog that only grows would test nothing.
    await waitUntil(() => [...history.items.values()].every(({ id }) => id), CALM_MS);
    receiver.isFaulty = !isBeforeCalm;
    while (history.items.size < (items * round) / kills)
      startItem(history.items.size, random.between(0, ROUND_MS));
    const mischief = async () => {
      for (let turn = 0; turn < faultsPerRound && !isBeforeCalm; turn++) await nextFault();
    };
    await Promise.all([kill(isBeforeCalm), mischief(), sleep(ROUND_MS, undefined, { signal })]);
    if (isBeforeCalm) await calm();
    if (isBeforeCalm || round % 10 === 0) progress(`${round} kills, ${history.items.size} items`);
  }

  // A comment can still be on its way when its item is done, behind a dead sender's lease.
  const lastKill = history.faults.findLast(({ kind }) => kind === "SIGKILL").to;
  await sleep(Math.max(0, lastKill + 30_000 - Date.now()), undefined, { signal });
  while (await readMailbox(history, agents.wait, 0));
  const unread = [...history.items.values()].filter(({ id }) => id).values();
  const readOn = async () => {
    for (const item of unread) {
      const { status, body } = await item.call("GET", `/v1/items/${item.id}`);
      if (status === 200) sawItem(item, (item.last = body), "last read");
    }
  };
  await Promise.all(Array.from({ length: 32 }, readOn));
}
