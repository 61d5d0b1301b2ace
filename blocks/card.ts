import { actions, blockId } from "./controls.ts";
import { draw, type Drawing } from "./drawing.ts";
import { context, type Message, mrkdwn } from "./elements.ts";
import { ROOM } from "./limits.ts";
import { controlsFor, hintFor, pickerFor, takesYes } from "./offers.ts";
import { type Part, take, weighAll } from "./paging.ts";
import { mention } from "./people.ts";
import { byline, questionOf, titleOf } from "./question.ts";
import { REPLY_WORDS } from "./reply.ts";
import { askingFor } from "./responses/index.ts";
import { hasUnnamedPeople, standingOf, terms } from "./standing.ts";
import { notification } from "./text.ts";
import type { ItemView } from "./view.ts";

export type { Detail, Drawing } from "./drawing.ts";

/** Kept free for the line and the button that lead to the rest of a long answer. */
const VIEW_ALL_WEIGHT = 100;

const continues = (words: string) => context(mrkdwn(`… _${words}_`));

/** What a notification and a screen reader say. */
function summary(view: ItemView, { detail }: Drawing): string {
  const { standing, content } = view;
  // Slack measures this text with each emoji spelt out, so the last resort keeps it very short.
  const title = notification(content.title, detail === "plain" ? 60 : 160);
  const agent = notification(view.agent);
  if (standing.status === "open") {
    return `${content.priority === "urgent" ? "Urgent: " : ""}${agent} ${askingFor(content.response).wants.open}: ${title}`;
  }
  if (standing.status === "answered") return `${REPLY_WORDS[standing.answer.reply].word}: ${title}`;
  return `${standing.status === "closed" ? "Closed" : "Expired"}: ${title}`;
}

/** `abridged` says that part of the question is behind View all. It is the same in every state. */
export function renderCard(view: ItemView, drawing: Drawing = {}): Message & { abridged: boolean } {
  const { body, fallback, isWhole } = questionOf(view, ROOM.question);
  const isOpen = view.standing.status === "open";
  const standing = standingOf(view);

  const top: Part[] = [byline(view), titleOf(view)];
  if (isWhole) top.push(...body, ...(isOpen ? fallback : []), ...hintFor(view));
  else {
    const words = takesYes(view)
      ? "Too long to show here. Read it to the end in View all to answer."
      : "The rest is in View all.";
    top.push(...take(body, ROOM.excerpt).taken, continues(words));
  }
  if (isOpen && view.mentions.length > 0)
    top.push(context(mrkdwn(`🔔 ${view.mentions.map(mention).join(" ")}`)));
  top.push(...terms(view), ...standing.lead);

  const controls = (hasMore: boolean) => [
    ...(isWhole ? pickerFor(view) : []),
    ...actions(view, controlsFor(view, { isWhole, hasMore })),
  ];
  const usual = controls(hasUnnamedPeople(view));
  const weight = ROOM.message.weight - VIEW_ALL_WEIGHT - weighAll([...top, ...standing.after, ...usual]);
  const { taken, rest } = take(standing.details, { weight, blocks: 1 });
  const bottom =
    rest.length > 0
      ? [continues("The whole answer is in View all."), ...standing.after, ...controls(true)]
      : [...standing.after, ...usual];

  const blocks = draw([...top, ...taken, ...bottom], drawing).map((block, position) => ({
    block_id: blockId(view, position),
    ...block,
  }));
  return { text: summary(view, drawing), blocks, abridged: !isWhole };
}
