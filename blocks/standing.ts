import type { ContextBlock } from "@slack/types";
import type { Via } from "../src/wire/item.ts";
import { context, localTime, mrkdwn, plain, quote, richText, section } from "./elements.ts";
import type { Part } from "./paging.ts";
import { mention, named } from "./people.ts";
import { agentName } from "./question.ts";
import { defaultDetails, REPLY_WORDS, replyDetails } from "./reply.ts";
import { brief, counted } from "./text.ts";
import type { ItemView, Standing } from "./view.ts";

type Answered = Extract<Standing, { status: "answered" }>;

/** The most people that one line of a card names. View all names the rest. */
const MOST_NAMED = 20;
/** Keeps a line of the longest ids within Slack's limit on a text. */
const NAMES_PER_LINE = 60;

const VIA: Record<Via, string> = {
  button: "",
  modal: "",
  thread: " in the thread",
  home: " from Home",
  token: " by token",
};

const idsOf = (people: { id: string }[]) => people.map(({ id }) => id);

export const isNotice = (view: ItemView) => view.content.response.type === "none";

const withCause = (words: string, error: string) => context(mrkdwn(words), plain(`(${brief(error, 200)})`));

function handoffLine(view: ItemView, { handoff, at }: Answered): ContextBlock {
  const agent = agentName(view.agent);
  const line = (words: string) => context(mrkdwn(words));
  switch (handoff.state) {
    case "held":
      return line(`⏳ Held until ${localTime(handoff.until, "{time_secs}")}. ${agent} has not seen it yet.`);
    case "waiting":
      return line(`📬 Ready for ${agent} to read.`);
    case "sent":
      return line(`📤 Sent to ${agent}.`);
    case "retrying":
      return withCause(`🔁 Could not reach ${agent}. Retrying.`, handoff.error);
    case "unconfirmed":
      return withCause(`⚠️ Delivery unconfirmed: ${agent} may or may not have it.`, handoff.error);
    case "session-ended":
      return line(`💤 The session has ended. The answer is kept, and is delivered if it revives.`);
    case "abandoned": {
      const why =
        handoff.cause === "agent-removed" ? `${agent} was removed` : "the session has ended for good";
      return line(`⏹️ ${handoff.mayHaveArrived ? "Sent, but never confirmed" : "Not delivered"}: ${why}.`);
    }
    case "received":
      return line(`✓ ${agent} has it.  ·  Answered ${localTime(at)}`);
  }
}

/** Everyone who gave the answer. A notice's watchers keep adding to it. */
const answerers = (view: ItemView, { answer }: Answered) =>
  isNotice(view) ? [...new Set([...idsOf(answer.by), ...idsOf(view.votes)])] : idsOf(answer.by);

/** One line on how a settled item ended. */
export function verdict(view: ItemView, most = MOST_NAMED): string | undefined {
  const { standing } = view;
  switch (standing.status) {
    case "open":
      return undefined;
    case "closed":
      return "🚫 *Closed*";
    case "expired":
      return `⌛ *Expired*${isNotice(view) ? "" : " without an answer"}`;
    case "answered": {
      const { icon, word } = REPLY_WORDS[standing.answer.reply];
      const verb = standing.answer.reply === "not-done" ? "Marked not done" : word;
      return `${icon} *${verb}* by ${named(answerers(view, standing), most)}${VIA[standing.via]}`;
    }
  }
}

function details({ standing }: ItemView) {
  if (standing.status === "answered") return replyDetails(standing.answer);
  if (standing.status === "closed") return standing.reason ? [quote(standing.reason)] : [];
  if (standing.status === "open" || !standing.answer) return [];
  return defaultDetails("Nobody chose this. The agent's own default applied:", standing.answer);
}

function reopening({ standing }: ItemView): ContextBlock[] {
  if (standing.status !== "open" || !standing.reopened) return [];
  const { reopened } = standing;
  return reopened.cause === "undone"
    ? [context(mrkdwn(`↩️ Open again: ${mention(reopened.by.id)} undid their answer.`))]
    : [withCause("↩️ Open again: the answer could not be delivered, so it was undone.", reopened.error)];
}

export const progressOf = (view: ItemView) =>
  `*${view.votes.filter((vote) => vote.counts).length} of ${view.quorum}* ${isNotice(view) ? "acknowledged" : "approved"}`;

/** Votes so far, where they are not the outcome itself. */
function tally(view: ItemView): Part[] {
  const { votes, quorum, standing, awaited } = view;
  if (standing.status === "answered" || (standing.status !== "open" && !isNotice(view))) return [];
  const voters = named(idsOf(votes.filter((vote) => vote.counts)), MOST_NAMED);
  const others = named(idsOf(votes.filter((vote) => !vote.counts)), MOST_NAMED);
  const lines: Part[] = [];
  if (quorum > 1 || voters) lines.push(section(mrkdwn(progressOf(view) + (voters && `: ${voters}`))));
  if (others) lines.push(context(mrkdwn(`👀 ${voters ? "Also seen" : "Seen"} by ${others}`)));
  // A mention in a new message notifies and one in an edit does not, so the first drawing names nobody.
  if (votes.length > 0 && awaited.length > 0)
    lines.push(context(mrkdwn(`Not yet: ${named(awaited, MOST_NAMED)}`)));
  return lines;
}

/** The terms of an open item, and what the reader should know of its text. */
export function terms(view: ItemView): ContextBlock[] {
  const { masked, expiresAt, responders, standing } = view;
  const isOpen = standing.status === "open";
  const words = [
    masked > 0 && `🔒 ${counted(masked, "credential")} masked`,
    isOpen &&
      expiresAt !== undefined &&
      !(isNotice(view) && !responders) &&
      `⏰ Expires ${localTime(expiresAt)}`,
    isOpen && responders && !isNotice(view) && "Only named people may answer",
    isOpen && view.content.needsReply === false && !isNotice(view) && "The agent is not waiting for this",
  ].filter(Boolean);
  return words.length > 0 ? [context(mrkdwn(words.join("  ·  ")))] : [];
}

/** Where the item stands. Only `details` can be long. */
export function standingOf(view: ItemView): { lead: Part[]; details: Part[]; after: Part[] } {
  const { standing } = view;
  const ending = verdict(view);
  const said = details(view);
  const showsHandoff = standing.status === "answered" && (!isNotice(view) || view.content.needsReply);
  return {
    lead: ending ? [section(mrkdwn(ending))] : reopening(view),
    details: said.length > 0 ? [richText(...said)] : [],
    after: [...tally(view), ...(showsHandoff ? [handoffLine(view, standing)] : [])],
  };
}

function rolls(view: ItemView): [string, string[]][] {
  const { standing } = view;
  const voters = standing.status === "answered" ? answerers(view, standing) : idsOf(view.votes);
  return [
    [isNotice(view) ? "Acknowledged" : "Approved", voters],
    ["Not yet", view.awaited],
  ];
}

export const hasUnnamedPeople = (view: ItemView) => rolls(view).some(([, ids]) => ids.length > MOST_NAMED);

/** Every list of people that is too long for a line, in full. */
export const fullRolls = (view: ItemView): Part[] =>
  rolls(view).flatMap(([label, ids]) =>
    Array.from(
      { length: ids.length > MOST_NAMED ? Math.ceil(ids.length / NAMES_PER_LINE) : 0 },
      (_, line) => {
        const names = ids
          .slice(line * NAMES_PER_LINE, (line + 1) * NAMES_PER_LINE)
          .map(mention)
          .join(", ");
        return context(mrkdwn(line === 0 ? `*${label} (${ids.length}):* ${names}` : names));
      },
    ),
  );
