import type { RichTextElement } from "@slack/types";
import { isGroupId } from "../src/wire/text.ts";
import { literal } from "./elements.ts";
import { notification } from "./text.ts";

export const mention = (id: string) =>
  isGroupId(id) ? `<!subteam^${notification(id)}>` : `<@${notification(id)}>`;

/** "A, B and C", or "A, B and 12 more". */
export function named(ids: readonly string[], most = Infinity): string {
  const names = ids.slice(0, most).map(mention);
  if (ids.length > most) names.push(`${ids.length - most} more`);
  const last = names.pop() ?? "";
  return names.length > 0 ? `${names.join(", ")} and ${last}` : last;
}

const SLACK_ID = /\b([UWS][A-Z0-9]{1,30})\b/;

/** Literal text, except that the ids of these people become mentions. */
export function withPeople(text: string, people: readonly string[]): RichTextElement[] {
  const elements: RichTextElement[] = [];
  for (const piece of text.split(SLACK_ID)) {
    const last = elements.at(-1);
    if (people.includes(piece)) {
      elements.push(
        isGroupId(piece) ? { type: "usergroup", usergroup_id: piece } : { type: "user", user_id: piece },
      );
    } else if (last?.type === "text") last.text += literal(piece).text;
    else if (piece) elements.push(literal(piece));
  }
  return elements;
}

/** The same for a message's `text`. */
export const notificationWithPeople = (text: string, people: readonly string[]) =>
  notification(text, 300)
    .split(SLACK_ID)
    .map((piece) => (people.includes(piece) ? mention(piece) : piece))
    .join("");
