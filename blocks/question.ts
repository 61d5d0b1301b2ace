import type { ContextBlock } from "@slack/types";
import { isKnownBlock } from "../src/wire/blocks.ts";
import { DEFAULT_SESSION } from "../src/wire/bounds.ts";
import { isKnownResponse } from "../src/wire/responses.ts";
import { drawBlock } from "./content/index.ts";
import { bold, context, header, mrkdwn, paragraph, plain, richText } from "./elements.ts";
import { ROOM, type Room, SLACK } from "./limits.ts";
import { fits, type Part } from "./paging.ts";
import { defaultDetails } from "./reply.ts";
import { askingFor } from "./responses/index.ts";
import { brief, fitsLine, notification, visible } from "./text.ts";
import type { ItemView } from "./view.ts";

const PRIORITIES = { urgent: "🔴 *Urgent*", low: "Low priority", normal: undefined };
const SESSION_STATES = { ended: "ended", failed: "failed", waiting: "not started yet", running: undefined };

export const priorityOf = (view: ItemView) => PRIORITIES[view.content.priority ?? "normal"];

/** A name is a slug, in which only an underscore could be read as markup. */
export const agentName = (agent: string) =>
  agent.includes("_") ? `\`${notification(agent)}\`` : `*${notification(agent)}*`;

export function sessionOf({ session }: ItemView, { always = false } = {}): string | undefined {
  const state = SESSION_STATES[session.state] ?? (always ? session.state : undefined);
  const name = session.label ?? (session.name === DEFAULT_SESSION ? undefined : session.name);
  if (name === undefined) return state && `session ${state}`;
  return `session ${brief(name, always ? 60 : 200)}${state ? ` (${state})` : ""}`;
}

/** Who asks, and for what. */
export function byline(view: ItemView): ContextBlock {
  const isOpen = view.standing.status === "open";
  const asker = `${agentName(view.agent)} ${askingFor(view.content.response).wants[isOpen ? "open" : "settled"]}`;
  const session = sessionOf(view);
  return context(
    mrkdwn([isOpen && priorityOf(view), asker].filter(Boolean).join("  ·  ")),
    ...(session ? [plain(`·  ${session}`)] : []),
    ...(view.revision > 1 ? [mrkdwn(`✏️ *Updated* (revision ${view.revision})`)] : []),
  );
}

export const titleOf = ({ content: { title } }: ItemView): Part =>
  fitsLine(title, SLACK.header) ? header(visible(title)) : richText(paragraph(bold(title)));

/** Whether this release can show all of the item and take its answer. If not, nobody can say yes. */
export const isUnderstood = ({ content }: ItemView) =>
  isKnownResponse(content.response) && (content.blocks ?? []).every(isKnownBlock);

export interface Question {
  /** All that the agent wrote under the title, or at least a roomful of it where `isWhole` is false. */
  body: Part[];
  /** What applies at expiry. Shown only while the item is open. */
  fallback: Part[];
  /** Whether title, body and fallback fit the room. The same in every state and every drawing. */
  isWhole: boolean;
}

const ANY_ROOM = { weight: Infinity, blocks: Infinity };

/** Stops drawing once the room is full, so a long item costs a card no more than a short one. */
export function questionOf(view: ItemView, room: Room = ANY_ROOM): Question {
  const { blocks = [], response, default: reply } = view.content;
  const fallback = reply
    ? [richText(...defaultDetails("If nobody answers in time, the default is:", reply))]
    : [];
  const body: Part[] = [];
  for (const block of blocks) {
    body.push(...drawBlock(block));
    if (!fits(body, room)) return { body, fallback, isWhole: false };
  }
  body.push(...(askingFor(response).parts ?? []));
  return { body, fallback, isWhole: fits([titleOf(view), ...body, ...fallback], room) };
}

export const isAbridged = (view: ItemView) => !questionOf(view, ROOM.question).isWhole;
