import type { RichTextBlock } from "@slack/types";
import { actions } from "./controls.ts";
import { bold, context, mrkdwn, paragraph, plain, richText } from "./elements.ts";
import { ROOM } from "./limits.ts";
import { liveUrl } from "./links.ts";
import { controlsFor, hintFor, pickerFor } from "./offers.ts";
import type { Part } from "./paging.ts";
import { agentName, priorityOf, questionOf, sessionOf } from "./question.ts";
import { progressOf, terms, verdict } from "./standing.ts";
import { brief, notification } from "./text.ts";
import type { ItemView } from "./view.ts";

export interface Listed {
  view: ItemView;
  channel: string;
  /** The card's permalink. */
  link?: string;
}

const LONGEST_TITLE = 160;

function age(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${Math.floor(minutes / (24 * 60))} days ago`;
}

function title({ link }: Listed, text: string) {
  const url = link && liveUrl(link)?.href;
  return paragraph(url ? { ...bold(text), type: "link", url } : bold(text));
}

function facts({ view, channel }: Listed, now: number): Part {
  const { standing } = view;
  const isOpen = standing.status === "open";
  const words = [
    isOpen ? priorityOf(view) : verdict(view, 2),
    standing.status === "answered" && standing.handoff.state === "held" && "⏳ Held",
    agentName(view.agent) + (/^[CG]/.test(channel) ? ` in <#${notification(channel)}>` : ""),
    age(now - (standing.status === "answered" ? standing.at : view.postedAt)),
    isOpen && view.quorum > 1 && progressOf(view),
  ];
  const session = plain(`·  ${sessionOf(view, { always: true })}`);
  return context(mrkdwn(words.filter(Boolean).join("  ·  ")), session);
}

/** The title alone, so with no way to say yes. */
export function briefEntry(listed: Listed, now: number): Part[] {
  const { view } = listed;
  const controls = controlsFor(view, { isWhole: false });
  const needsControls = view.standing.status === "open" || controls.length > 1 || !listed.link;
  return [
    richText(title(listed, brief(view.content.title, LONGEST_TITLE))),
    facts(listed, now),
    ...actions(view, needsControls ? controls : []),
  ];
}

const isText = (part: Part): part is RichTextBlock => part.type === "rich_text";

/** The whole question with its controls, where it is short and all text. */
export function wholeEntry(listed: Listed, now: number): Part[] | undefined {
  const { view } = listed;
  const { body, fallback, isWhole } = questionOf(view, ROOM.listed);
  const parts = [...body, ...fallback];
  if (!isWhole || !parts.every(isText)) return undefined;
  return [
    richText(title(listed, view.content.title)),
    facts(listed, now),
    ...(parts.length > 0 ? [richText(...parts.flatMap((part) => part.elements))] : []),
    ...hintFor(view),
    ...terms(view),
    ...pickerFor(view),
    ...actions(view, controlsFor(view, { isWhole })),
  ];
}
