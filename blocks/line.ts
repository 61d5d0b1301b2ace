import { literal, type Message, paragraph, richText } from "./elements.ts";
import { ROOM } from "./limits.ts";
import { take } from "./paging.ts";
import { notificationWithPeople, withPeople } from "./people.ts";

/** The bot's own few words: literal text in which only the ids of `people` become mentions. */
export function line(message: string, people: readonly string[]): Message {
  const { taken, rest } = take(withPeople(message, people), { ...ROOM.page, blocks: Infinity });
  return {
    text: notificationWithPeople(message, people),
    blocks: [richText(paragraph(...taken, ...(rest.length > 0 ? [literal("…")] : [])))],
  };
}
