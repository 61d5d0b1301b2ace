import type { Button } from "@slack/types";
import { FORMAT } from "./controls.ts";
import { type Drawing, draw } from "./drawing.ts";
import {
  bold,
  context,
  header,
  list,
  literal,
  type Message,
  mrkdwn,
  paragraph,
  plain,
  richText,
  section,
} from "./elements.ts";
import type { Part } from "./paging.ts";
import { named } from "./people.ts";
import { agentName } from "./question.ts";
import { brief, counted } from "./text.ts";

/** Many items on one card. */
export interface DigestView {
  id: string;
  total: number;
  waiting: number;
  held: number;
  urgent: number;
  urgentTitles: string[];
  agents: { name: string; waiting: number }[];
  agentCount: number;
  mentions: string[];
}

/** For `review`, `of` is the digest and `page` the number of groups to skip. Otherwise it is a bulk answer. */
export interface DigestControl {
  do: "review" | "answer-all" | "undo-all";
  of: string;
  page: number;
}

const PREFIX = `${FORMAT}-digest`;

export function digestButton(label: string, control: DigestControl, style?: Button["style"]): Button {
  const action_id = [PREFIX, control.do, control.page].join(":");
  return { type: "button", text: plain(label), action_id, value: control.of, ...(style && { style }) };
}

export function readDigestControl({ action_id, value: of }: { action_id: string; value?: string }) {
  const [prefix, verb, page = ""] = action_id.split(":");
  if (prefix !== PREFIX || !of || !/^\d{1,8}$/.test(page)) return undefined;
  if (verb !== "review" && verb !== "answer-all" && verb !== "undo-all") return undefined;
  return { do: verb, of, page: Number(page) } satisfies DigestControl;
}

function urgentOnes({ urgent, urgentTitles }: DigestView): Part[] {
  if (urgent === 0) return [];
  const more =
    urgent > urgentTitles.length
      ? [`and ${(urgent - urgentTitles.length).toLocaleString("en-US")} more`]
      : [];
  const titles = [...urgentTitles.map((title) => brief(title, 160)), ...more].map((title) =>
    paragraph(literal(title)),
  );
  return [richText(paragraph(bold(`🔴 ${counted(urgent, "is", "are")} urgent`)), list("bullet", titles))];
}

function askers({ agents, agentCount, mentions }: DigestView): Part[] {
  if (agents.length === 0) return [];
  const counts = agents.map(({ name, waiting }) => `${agentName(name)} ${waiting.toLocaleString("en-US")}`);
  const others = agentCount > agents.length ? [counted(agentCount - agents.length, "other agent")] : [];
  const forWhom = mentions.length > 0 ? `\nFor ${named(mentions)}` : "";
  return [section(mrkdwn(`From ${[...counts, ...others].join("  ·  ")}${forWhom}`))];
}

export function renderDigest(view: DigestView, drawing?: Drawing): Message & { abridged: boolean } {
  const { total, waiting, held } = view;
  const text =
    waiting > 0 ? `${counted(waiting, "ask is", "asks are")} waiting` : "Nothing here is waiting any more";
  const progress = [
    total > waiting + held && `${(total - waiting - held).toLocaleString("en-US")} settled`,
    held > 0 && `${held.toLocaleString("en-US")} answered and held`,
    "Replies in this thread answer nothing.",
  ];
  const review = digestButton(
    "Review",
    { do: "review", of: view.id, page: 0 },
    waiting > 0 ? "primary" : undefined,
  );
  const parts: Part[] = [
    context(mrkdwn("*Digest*  ·  These came faster than Slack takes cards.")),
    header(text),
    ...urgentOnes(view),
    ...askers(view),
    context(mrkdwn(progress.filter(Boolean).join("  ·  "))),
    { type: "actions", elements: [review] },
  ];
  return { text, blocks: draw(parts, drawing), abridged: true };
}
