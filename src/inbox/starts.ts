import { hasEnded } from "../store/change.ts";
import { MAX } from "../wire/bounds.ts";
import type { InboxRules } from "../wire/inbox.ts";
import { Refusal } from "../wire/refusals.ts";
import type { Session } from "../wire/session.ts";
import { refuseText } from "./conversation.ts";
import { type Actor, personOf } from "./directory.ts";
import type { Draft } from "./draft.ts";
import { isNamed } from "./eligibility.ts";
import { newId } from "./ids.ts";
import { NO_SUCH_INBOX, NO_SUCH_SESSION, notGiven } from "./not-found.ts";
import { endSession, sessionOf } from "./sessions.ts";

// Sessions that a person starts: they run code on someone's machine, and have a thread of their own in Slack.

const PLAN_INSTRUCTIONS =
  "Your first message is this inbox's plan. When a decision settles how something is to be built, write it into " +
  "the plan with the edit_plan tool, so that later sessions start from it.";

const NOT_STARTED = new Refusal(
  "not_started",
  "This session was not started from an inbox, or its inbox is gone.",
);
const ENDED = new Refusal("session_ended", "This session has ended.");

/** By default nobody may. A guest or an outsider must be named in person. */
export function refuseStarter(actor: Actor, { starters = [] }: InboxRules) {
  const isMember = actor.standing === "member";
  if (isMember ? isNamed(actor, starters) : actor.standing !== "barred" && starters.includes(actor.id))
    return undefined;
  const people = starters.slice(0, 10);
  const who =
    people.length > 0 ? `Only ${people.join(", ")}${starters.length > 10 ? " and others" : ""}` : "Nobody";
  const detail = `${who} may start and steer agents here. An Askwire admin names the inbox's starters.`;
  return new Refusal("may_not_start", detail, { people });
}

export interface StartCommand {
  actor: Actor;
  receipt: string;
  first: { task: string } | { plan: string };
}

export interface StartReceipt {
  agentId: number;
  session: string;
}

/** Gives the earlier start if this one is a repeat. */
export function start(draft: Draft, { actor, receipt, first }: StartCommand): StartReceipt | Refusal {
  const { inbox, agent, receipts } = draft.read;
  if (!inbox) return NO_SUCH_INBOX;
  const refusal = refuseStarter(actor, inbox.rules);
  if (refusal) return refusal;
  if (receipt in receipts) return receipts[receipt] as StartReceipt;

  const id = newId("crd");
  const by = personOf(actor);
  const { repository } = inbox.rules;
  const opening =
    "task" in first
      ? { brief: "task" as const, text: first.task }
      : { brief: "plan" as const, text: first.plan, instructions: PLAN_INSTRUCTIONS };
  draft.start = { id, repository, ...first };
  draft.updateSession({ state: "waiting", start: { id, by, brief: opening.brief, inbox: inbox.name } });
  draft.deliver({ type: "session.start", data: { ...opening, by, inbox: inbox.name, repository } });
  draft.audit("session.started", { by, brief: opening.brief });
  return (draft.receipts[receipt] = { agentId: agent.id, session: draft.session.name });
}

export function claim(draft: Draft, runner: string): Session | Refusal {
  const { name, settings } = draft.session;
  if (!settings) return NO_SUCH_SESSION;
  if (!draft.read.card) return NOT_STARTED;
  if (settings.runner === runner) return sessionOf(name, settings);
  if (settings.runner !== undefined)
    return new Refusal("already_claimed", "Another runner has this session.");
  if (hasEnded(draft.session)) return ENDED;
  // Taking an inbox away ends its sessions, but misses a start that commits at the same moment.
  if (!draft.read.agent.inboxes.includes(draft.read.inbox?.name ?? "")) {
    endSession(draft, { cutOff: "inbox-withdrawn" });
    return ENDED;
  }
  const claimed = { ...settings, runner, state: "running" as const };
  draft.updateSession(claimed);
  draft.audit("session.claimed", { runner });
  return sessionOf(name, claimed);
}

/** The agent's words for its session's thread. */
export function tellThread(draft: Draft, text: string, receipt?: string) {
  if (!draft.read.card) return NOT_STARTED;
  if (!draft.read.agent.inboxes.includes(draft.read.inbox?.name ?? "")) return notGiven(draft.read.agent);
  if (receipt !== undefined && receipt in draft.read.receipts) return undefined;
  if (receipt !== undefined) draft.receipts[receipt] = {};
  draft.notes.push({ kind: "comment", agent: draft.read.agent.name, text });
  return undefined;
}

function refuseSteering(draft: Draft, actor: Actor) {
  const refusal = draft.read.inbox ? refuseStarter(actor, draft.read.inbox.rules) : NOT_STARTED;
  if (refusal) draft.audit("session.refused", { by: personOf(actor), code: refusal.code });
  return refusal ?? (hasEnded(draft.session) || draft.read.agent.deleted ? ENDED : undefined);
}

/** A starter's words for the session. */
export function steer(draft: Draft, actor: Actor, text: string) {
  const refusal = refuseSteering(draft, actor) ?? refuseText(text, MAX.message);
  if (refusal) return refusal;
  const by = personOf(actor);
  draft.deliver({ type: "session.message", data: { text, by } });
  draft.audit("session.messaged", { by, text });
  return undefined;
}

export function stop(draft: Draft, actor: Actor) {
  const refusal = refuseSteering(draft, actor);
  if (refusal) return refusal;
  const by = personOf(actor);
  // A session that is still waiting has nobody to tell, and can no longer be claimed.
  if (draft.session.settings?.state !== "waiting" || draft.webhookUrl) {
    draft.deliver({ type: "session.stop", data: { by, text: "A person has stopped this session." } });
  }
  endSession(draft, { stoppedBy: by });
  return undefined;
}
