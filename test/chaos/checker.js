import {
  answersOf,
  cardFault,
  confirmedAt,
  mayBeWithdrawn,
  pressed,
  wasHeard,
  wasUndone,
} from "./evidence.js";

const RESUME_MS = 35_000;

const distinct = (values) => [...new Set(values.filter((value) => value !== undefined))];
const lastOutcome = (item) => item.sightings.findLast(({ revision }) => revision === item.posts.length);
/** The read after the run does not count: an answer must come by the way that its agent listens. */
const arrivalOf = (item, { user }) =>
  item.sightings.find(({ by, route }) => by === user && route !== "last read");

/** Each gives what is wrong with one item. */
const RULES = {
  *"post-lost"(item) {
    for (const { revision, postedRevision } of item.posts)
      if (postedRevision !== revision) yield `post ${revision} became revision ${postedRevision}`;
    if (item.posts.length === 0) yield "its post was never taken";
    else if (
      item.last?.title !== `${item.key} r${item.posts.length}?` ||
      item.last.revision !== item.posts.length
    )
      yield `${item.posts.length} posts were acknowledged, and it reads as revision ${item.last?.revision}`;
  },

  *"answer-lost"(item, faults) {
    for (const act of item.acts) {
      const comments = item.comments.filter(({ by }) => by === act.user);
      const hasArrived = arrivalOf(item, act) || comments.length > 0;
      const isOwed = act.note ? wasHeard(act, faults) : false;
      const isConfirmed = act.reply && confirmedAt(item, act, faults);
      if ((isOwed || isConfirmed) && !hasArrived && !mayBeWithdrawn(item, act))
        yield `the ${act.kind} of ${act.user} was acknowledged and never reached the agent`;
    }
    const outcome = lastOutcome(item);
    if (outcome && item.last?.status === "open") yield `it was ${outcome.status}, and reads as open`;
    if (!outcome && item.plot !== "stay open") yield "it never settled";
  },

  *"two-outcomes"(item) {
    for (const { revision } of item.posts) {
      const seen = item.sightings.filter((sighting) => sighting.revision === revision);
      const outcomes = distinct(seen.map(({ status, reply, by }) => `${status} ${reply} ${by}`));
      const ids = distinct(seen.map(({ deliveryId }) => deliveryId));
      if (outcomes.length > 1) yield `revision ${revision} was ${outcomes.join(" and ")}`;
      if (ids.length > 1) yield `revision ${revision} was delivered as ${ids.join(" and ")}`;
    }
    for (const act of item.acts.filter(({ note }) => note)) {
      const ids = distinct(
        item.comments.filter(({ by }) => by === act.user).map(({ deliveryId }) => deliveryId),
      );
      if (ids.length + (arrivalOf(item, act) ? 1 : 0) > 1) yield `the reply of ${act.user} was taken twice`;
    }
  },

  *"undone-seen"(item, faults) {
    for (const act of answersOf(item))
      if (wasUndone(item, act, faults) && item.sightings.some(({ by }) => by === act.user))
        yield `${act.user} undid their answer, and the agent saw it`;
  },

  *"held-seen"(item) {
    for (const act of answersOf(item)) {
      const dueAt = Math.min(
        act.startedAt + item.holdMs,
        pressed(item, act, "Send now")?.startedAt ?? Infinity,
      );
      // Each clock is read in whole milliseconds.
      const early = dueAt - 2 - (arrivalOf(item, act)?.at ?? Infinity);
      if (early > 0) yield `the answer of ${act.user} was seen ${early} ms before its hold ended`;
    }
  },

  *"wrong-answer"(item) {
    for (const { status, revision, reply, note, by } of item.sightings) {
      const act = answersOf(item).find(({ user }) => user === by);
      if (status === "answered" && !(act?.revision === revision && act.reply === reply && act.note === note))
        yield `${by} did not say "${reply}" to revision ${revision}`;
      if (status !== "answered" && !item.plot.startsWith(status.slice(0, -1)))
        yield `it was ${status} for no reason`;
    }
  },

  *"card-wrong"(item) {
    const fault =
      item.cards.size === 1 ? cardFault(item, lastOutcome(item)) : `exists ${item.cards.size} times`;
    if (fault) yield `its card ${fault}`;
  },

  *"slow-resume"(item, faults) {
    for (const { what, ms } of delaysOf(item, faults))
      if (ms > RESUME_MS) yield `${what} took ${ms} ms with no new fault`;
  },
};

/** For each piece of work that the bot owed, the longest that it stayed undone with no new fault to excuse it. */
function delaysOf(item, faults) {
  const owed = item.posts.map(({ revision, at }) => {
    const drawn = item.drawings.find((drawing) => drawing.revision >= revision);
    return ["drawing its card", at, drawn?.at];
  });
  for (const act of answersOf(item))
    owed.push([
      "delivering its answer",
      confirmedAt(item, act, faults) + item.holdMs,
      arrivalOf(item, act)?.at,
    ]);
  const settled = item.sightings.find(({ revision }) => revision === item.posts.length);
  owed.push(["finishing its card", settled?.at, item.card?.at]);
  // Work that was never done is another rule's to report.
  return owed
    .filter(([, from, to]) => to > from)
    .map(([what, from, to]) => ({ what, ms: longestCalm(faults, from, to) }));
}

/** `faults` are in the order in which they began. */
function longestCalm(faults, from, to) {
  let [longest, calmSince] = [0, from];
  for (const fault of faults) {
    if (fault.from >= to) break;
    longest = Math.max(longest, fault.from - calmSince);
    calmSince = Math.max(calmSince, fault.to);
  }
  return Math.max(longest, to - calmSince);
}

/** Gives every broken rule as `{rule, key, detail}`, and how much evidence there was to judge by. */
export function check({ items, faults, surprises }) {
  const all = [...items.values()];
  const violations = all.flatMap((item) =>
    Object.entries(RULES).flatMap(([rule, faultsOf]) =>
      [...faultsOf(item, faults)].map((detail) => ({ rule, key: item.key, detail })),
    ),
  );
  violations.push(...surprises.map((detail) => ({ rule: "surprise", detail })));

  const count = (listOf) => all.reduce((sum, item) => sum + listOf(item).length, 0);
  const delays = all.flatMap((item) => delaysOf(item, faults).map(({ ms }) => ms));
  const deliveries = (item) => item.sightings.filter(({ deliveryId }) => deliveryId);
  const figures = {
    items: all.length,
    "acknowledged posts": count((item) => item.posts),
    "acts by people": count((item) => item.acts),
    "confirmed answers": count((item) => answersOf(item).filter((act) => confirmedAt(item, act, faults))),
    "confirmed undos": count((item) => answersOf(item).filter((act) => wasUndone(item, act, faults))),
    "acknowledged thread replies": count((item) =>
      item.acts.filter((act) => act.note && wasHeard(act, faults)),
    ),
    "deliveries repeated under one id":
      count(deliveries) - count((item) => distinct(deliveries(item).map(({ deliveryId }) => deliveryId))),
    "slowest resumption, ms": delays.reduce((a, b) => Math.max(a, b), 0),
  };
  return { violations, figures };
}
