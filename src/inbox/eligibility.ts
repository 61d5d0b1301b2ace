import type { ItemRecord } from "../store/records.ts";
import type { InboxRules } from "../wire/inbox.ts";
import { Refusal } from "../wire/refusals.ts";
import type { Actor } from "./directory.ts";
import { isNotice } from "./standing.ts";

// Who may answer. Every route asks here, and nowhere else.

export const isNamed = (actor: Actor, ids: string[]) =>
  ids.includes(actor.id) || actor.groups.some((group) => ids.includes(group));

/** Guests and outsiders pass only where the inbox names them one by one; a group does not do it. */
export const mayWatch = (actor: Actor, rules: InboxRules) =>
  actor.standing === "member" ||
  (actor.standing !== "barred" && Boolean(rules.responders?.includes(actor.id)));

export const mayRespond = (actor: Actor, rules: InboxRules) =>
  mayWatch(actor, rules) && (!rules.responders || isNamed(actor, rules.responders));

const MAX_NAMED = 10;

function onlyThese(ids: string[]) {
  const people = ids.slice(0, MAX_NAMED);
  const more = ids.length > people.length ? ` and ${ids.length - people.length} more` : "";
  return new Refusal("may_not_answer", `Only ${people.join(", ")}${more} may answer this.`, { people });
}

/** Why this person may not answer, or comment on, this item. */
export function refuseActor(actor: Actor, rules: InboxRules, item: ItemRecord) {
  const notice = isNotice(item);
  const { responders } = item.state;
  if (!notice && responders && !isNamed(actor, responders)) return onlyThese(responders);
  if ((notice ? mayWatch : mayRespond)(actor, rules)) return undefined;
  if (!notice && rules.responders && !isNamed(actor, rules.responders)) return onlyThese(rules.responders);
  return new Refusal(
    "may_not_answer",
    "Only full members of this workspace may answer this. An Askwire admin can name others for this inbox.",
  );
}

/** The ids whose groups decide whether someone may answer. */
export const namedFor = (rules: InboxRules, item: ItemRecord) => [
  ...(rules.responders ?? []),
  ...(item.state.responders ?? []),
];
