import { drawMarkdown } from "./content/markdown.ts";
import { draw, type Drawing } from "./drawing.ts";
import { context, type Message, mrkdwn } from "./elements.ts";
import { ROOM } from "./limits.ts";
import { line } from "./line.ts";
import { paginate } from "./paging.ts";
import { agentName } from "./question.ts";
import { notification } from "./text.ts";

/** An agent's words in a thread, in as many messages as they need. */
export function renderAgentComment(agent: string, markdown: string, drawing?: Drawing): Message[] {
  const parts = drawMarkdown({ text: markdown });
  const pages = parts.length > 0 ? paginate(parts, ROOM.page) : [[]];
  return pages.map((page, index) => {
    const place = pages.length > 1 ? ` (${index + 1} of ${pages.length})` : "";
    return {
      text: notification(index === 0 ? `${agent}: ${markdown}` : `${agent}${place}`),
      blocks: draw([context(mrkdwn(agentName(agent) + place)), ...page], drawing),
    };
  });
}

/** The bot's own line. Each of `people` is mentioned: where the message has their id, else before it. */
export function renderNote(message: string, people: string[] = []): Message {
  const words = new Set(message.split(/\W+/));
  const unplaced = people.filter((id) => !words.has(id));
  return line([...unplaced, message].join(" "), people);
}
