import type { Button, ModalView } from "@slack/types";
import { type Brief, CUT_OFF_WORDS, type CutOff, type SessionState } from "../src/wire/session.ts";
import { drawMarkdown } from "./content/markdown.ts";
import { FORMAT } from "./controls.ts";
import { type Drawing, draw } from "./drawing.ts";
import {
  context,
  header,
  literal,
  type Message,
  mrkdwn,
  paragraph,
  plain,
  quote,
  richText,
  section,
} from "./elements.ts";
import { ROOM } from "./limits.ts";
import { fits, paginate, type Part, take } from "./paging.ts";
import { mention } from "./people.ts";
import { agentName } from "./question.ts";
import { brief, notification } from "./text.ts";

/** A session that a person started. */
export interface SessionView {
  id: string;
  agent: string;
  startedBy: string;
  brief: Brief;
  /** The task, or the plan as it was at the start. */
  text: string;
  repository?: string;
  state: SessionState;
  error?: string;
  stoppedBy?: string;
  cutOff?: CutOff;
}

/** `of` is a start's id, or for `plan` an inbox's name. */
export type SessionControl = { of: string } & ({ do: "stop" } | { do: "brief" | "plan"; page: number });

const PREFIX = `${FORMAT}-session`;

function button(label: string, control: SessionControl): Button {
  const action = [PREFIX, control.do, ...(control.do === "stop" ? [] : [control.page])];
  return { type: "button", text: plain(label), action_id: action.join(":"), value: control.of };
}

export function readSessionControl({ action_id, value: of }: { action_id: string; value?: string }) {
  const [prefix, verb, page = ""] = action_id.split(":");
  if (prefix !== PREFIX || !of) return undefined;
  if (verb === "stop") return { do: verb, of } as const;
  const isPage = (verb === "brief" || verb === "plan") && /^\d{1,6}$/.test(page);
  return isPage ? ({ do: verb, of, page: Number(page) } as const) : undefined;
}

/** A task is the person's own words, to the letter. A plan is a Markdown document. */
const partsOf = (kind: Brief, text: string): readonly Part[] =>
  kind === "task" ? [richText(quote(text))] : drawMarkdown({ text });

function stateOf({ state, error, stoppedBy, cutOff }: SessionView): Part[] {
  switch (state) {
    case "waiting":
      return [section(mrkdwn("⏳ *Waiting for a runner*"))];
    case "running":
      return [section(mrkdwn("▶️ *Running.* Reply in the thread to talk to it."))];
    case "ended": {
      const why = stoppedBy ? `stopped by ${mention(stoppedBy)}` : cutOff && CUT_OFF_WORDS[cutOff];
      return [section(mrkdwn(why ? `⏹️ *Ended:* ${why}` : "⏹️ *Ended*"))];
    }
    case "failed":
      return [section(mrkdwn("⚠️ *Failed*")), ...(error ? [richText(paragraph(literal(error)))] : [])];
  }
}

export function renderSessionCard(view: SessionView, drawing?: Drawing): Message & { abridged: boolean } {
  const body = partsOf(view.brief, view.text);
  const abridged = !fits(body, ROOM.listed);
  const on = view.brief === "task" ? "a task" : "the plan";
  const controls = [
    ...(abridged ? [button("View all", { do: "brief", of: view.id, page: 0 })] : []),
    ...(view.state === "waiting" || view.state === "running"
      ? [{ ...button("Stop", { do: "stop", of: view.id }), style: "danger" as const }]
      : []),
  ];
  const parts: Part[] = [
    context(
      mrkdwn(`${mention(view.startedBy)} started ${agentName(view.agent)} on ${on}`),
      ...(view.repository ? [plain(`·  ${brief(view.repository, 200)}`)] : []),
    ),
    ...(view.brief === "plan" ? [header("Plan")] : []),
    ...(abridged
      ? [...take(body, ROOM.excerpt).taken, context(mrkdwn("… _There is more under View all._"))]
      : body),
    ...stateOf(view),
    ...(controls.length > 0 ? [{ type: "actions" as const, elements: controls }] : []),
  ];
  const text = notification(
    `${view.agent} was started on ${view.brief === "task" ? `a task: ${view.text}` : on}`,
  );
  return { text, blocks: draw(parts, drawing), abridged };
}

/** One page of a task or a plan. `control` is the one that led here. */
export function renderBrief(
  kind: Brief,
  text: string,
  control: Exclude<SessionControl, { do: "stop" }>,
  drawing?: Drawing,
): ModalView {
  const pages = paginate(partsOf(kind, text), ROOM.page);
  const page = Math.max(0, Math.min(control.page, pages.length - 1));
  const turns = [
    ...(page > 0 ? [button("Back", { ...control, page: page - 1 })] : []),
    ...(page < pages.length - 1 ? [button("Next", { ...control, page: page + 1 })] : []),
  ];
  const paging: Part[] =
    turns.length > 0
      ? [context(mrkdwn(`Page ${page + 1} of ${pages.length}`)), { type: "actions", elements: turns }]
      : [];
  return {
    type: "modal",
    title: plain(kind === "task" ? "Task" : "Plan"),
    close: plain("Close"),
    blocks: draw([...(pages[page] ?? []), ...paging], drawing),
  };
}

/** The answer to `/askwire plan`. */
export const renderPlanList = (plans: { inbox: string; revision: number }[]): Message => ({
  text: "The plan",
  blocks: plans.slice(0, ROOM.message.blocks).map(({ inbox, revision }) => ({
    ...section(plain(`The plan of the inbox ${inbox}, at revision ${revision}`)),
    accessory: button("View all", { do: "plan", of: inbox, page: 0 }),
  })),
});
