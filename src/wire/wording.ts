import type { Answer, Person } from "./item.ts";
import type { Reply } from "./reply.ts";

// What people and agents wrote is quoted as JSON, so that it cannot pass for Askwire's own words.
const quote = JSON.stringify;

export const nameOf = ({ id, name }: Person) => (name ? `${quote(name)} (${id})` : id);

export const describeItem = ({ key, title, revision }: { key: string; title: string; revision: number }) =>
  `${quote(title)} (key ${key}, revision ${revision})`;

const VERBS: Record<Reply["reply"], string> = {
  approved: "approved",
  declined: "declined",
  done: "marked it done",
  "not-done": "could not do it",
  chose: "chose",
  answered: "answered",
  submitted: "submitted",
  acknowledged: "acknowledged",
};

/** For example `chose "Blue". Note: "for now"`. */
export function describeReply({ reply, choices, values, note }: Reply) {
  const verb = VERBS[reply];
  if (reply === "answered") return `${verb}: ${quote(note)}`;
  const given =
    choices?.map((choice) => quote(choice)) ??
    values?.map(({ label, value }) => `${quote(label)} = ${quote(value)}`);
  return `${verb}${given?.length ? ` ${given.join(", ")}` : ""}.${note ? ` Note: ${quote(note)}` : ""}`;
}

/** One ready sentence for a model. A default is never put as a person's answer. */
export const describeAnswer = (answer: Answer) =>
  answer.by.length > 0
    ? `${answer.by.map(nameOf).join(" and ")} ${describeReply(answer)}`
    : `Nobody answered in time, so your own default applies: ${describeReply(answer)}`;
