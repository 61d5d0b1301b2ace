// What can be concluded about one item from what agents and Slack saw of it.

/** The bot gives Slack this long to say who someone is, so a quicker acknowledgement was no refusal for that. */
const LOOK_UP_MS = { click: 700, Undo: 700, reply: 2000, comment: 2000 };

const WORDS = { approved: "Approved", declined: "Declined", answered: "Answered" };

export const isRefusal = ({ text }) => !text.includes("is recorded and held");

export const answersOf = (item) => item.acts.filter(({ kind }) => kind === "click" || kind === "reply");

export const pressed = (item, { user }, label) =>
  item.acts.find((act) => act.user === user && act.kind === label);

const cardShowed = (item, words) => item.drawings.find(({ text }) => text.includes(words));

/** Whether the bot acknowledged an act at a time when it must have known the person. */
export function wasHeard(act, faults) {
  const isOutage = ({ kind, from, to }) => kind === "Slack is down" && from <= act.at && to >= act.startedAt;
  return act.ackMs < LOOK_UP_MS[act.kind] && !faults.some(isOutage);
}

/**
 * When a person had reason to believe that their answer counted: the card said so, or Slack got the
 * acknowledgement of a click that the bot had no ground to refuse. A private refusal can die with its sender,
 * so the lack of one proves nothing.
 */
export function confirmedAt(item, act, faults) {
  const hasRival = answersOf(item).some((other) => other !== act && other.startedAt <= act.at);
  const isSafe = !hasRival && item.posts.length === 1 && !item.plot.includes("against");
  if (act.kind === "click" && isSafe && wasHeard(act, faults)) return act.at;
  return cardShowed(item, ` by @${act.user}`)?.at;
}

/** Likewise for an undo: the card said so, or it was acknowledged while the answer was certainly held. */
export function wasUndone(item, act, faults) {
  const undo = pressed(item, act, "Undo");
  if (!undo) return false;
  const wasInHold = undo.at < act.startedAt + item.holdMs;
  return (wasInHold && wasHeard(undo, faults)) || Boolean(cardShowed(item, `@${act.user} undid`));
}

/** Whether an answer may rightly never arrive: it may have been undone, or its author was told that it was void. */
export function mayBeWithdrawn(item, act) {
  const wasTooLate = item.notices.some(
    ({ user, text }) => user === act.user && text.includes("too late to undo"),
  );
  const wasVoided = item.thread.some(
    ({ text }) => text.includes(`@${act.user}`) && text.includes("was not sent"),
  );
  return wasVoided || (Boolean(pressed(item, act, "Undo")) && !wasTooLate);
}

/** What is wrong with the card as it stands, given the last revision's outcome. */
export function cardFault(item, outcome) {
  const { card } = item;
  if (card?.revision !== item.posts.length) return `shows revision ${card?.revision}`;
  const wanted = {
    open: [],
    closed: ["Closed"],
    expired: ["Expired"],
    answered: [`${WORDS[outcome?.reply]} by @${outcome?.by}`, outcome?.note ?? "", "has it"],
  }[outcome?.status ?? "open"];
  const missing = wanted.find((words) => !card.text.includes(words));
  if (missing) return `lacks "${missing}": ${JSON.stringify(card.text)}`;
  const controlsFit = outcome ? card.controls.length === 0 : card.controls.includes("Approve");
  return controlsFit ? undefined : `offers [${card.controls}]`;
}
