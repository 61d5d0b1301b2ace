import { findCredential } from "../secrets/mask.ts";
import { screenReply } from "../secrets/screen.ts";
import type { Outcome, Vote } from "../store/records.ts";
import { MAX } from "../wire/bounds.ts";
import type { Person, Via } from "../wire/item.ts";
import { Refusal, refuseFields } from "../wire/refusals.ts";
import { describeFault, fitReply, type Reply } from "../wire/reply.ts";
import { isKnownResponse } from "../wire/responses.ts";
import { describeReply } from "../wire/wording.ts";
import { type Actor, personOf } from "./directory.ts";
import type { ItemDraft } from "./draft.ts";
import { isNamed, refuseActor } from "./eligibility.ts";
import { release, tellRequester, withdrawOutcome } from "./outcomes.ts";
import { isExposed, isHeld, isNotice } from "./standing.ts";

export interface AnswerCommand {
  actor: Actor;
  via: Via;
  /** What the person saw: a control names the round, a token's holder the revision. */
  saw: { round: string } | { revision: number };
  /** When they acted on the card itself, which may just have changed under their hand. */
  onCardAt?: number;
  /** Absent where the control was drawn for another round, so that nobody can say what it meant. */
  reply?: Reply;
}

/** `counted`: a vote that settles nothing by itself. `repeated`: this person had already said so. */
export type Taken = "decided" | "counted" | "repeated";

/** How long a changed question must have been on the card before anyone can have read it. */
const READING_MS = 1000;

export const QUESTION_CHANGED = new Refusal(
  "question_changed",
  "This card changed just now, so nothing was recorded. Please read it again, then answer.",
);

export function hasJustChanged({ card, item }: Pick<ItemDraft["read"], "card" | "item">, at: number) {
  const shown = card?.shown;
  if (!shown) return false;
  if (shown.isDoubtful) return true;
  return shown.revision < item.state.revision || at < (shown.revisedAt ?? -Infinity) + READING_MS;
}

/** The one way in which a person's answer is recorded, whatever route it came by. */
export function answer(draft: ItemDraft, command: AnswerCommand): Taken | Refusal {
  const { actor, via } = command;
  const reply = check(draft, command);
  const taken = reply instanceof Refusal ? reply : vote(draft, actor, via, reply);
  if (taken instanceof Refusal) recordRefusal(draft, actor, via, taken);
  return taken;
}

/** `tried` names what was refused, where it was not an answer or a comment. */
export function recordRefusal(draft: ItemDraft, actor: Person, via: Via, refusal: Refusal, tried?: string) {
  draft.audit("answer.refused", { by: personOf(actor), via, code: refusal.code, tried });
  return refusal;
}

function check(draft: ItemDraft, { actor, via, saw, onCardAt, reply }: AnswerCommand): Reply | Refusal {
  const { content, state } = draft.item;
  const refusal = refuseActor(actor, draft.read.inbox.rules, draft.item);
  if (refusal) return refusal;
  if (!reply) return QUESTION_CHANGED;
  if ("round" in saw ? saw.round !== state.round : saw.revision !== state.revision) return QUESTION_CHANGED;
  if (onCardAt !== undefined && !state.outcome && hasJustChanged(draft.read, onCardAt))
    return QUESTION_CHANGED;
  if (!isKnownResponse(content.response)) {
    return new Refusal("invalid_reply", "Answering this needs a newer Askwire.");
  }
  const fit = fitReply(content.response, reply);
  if ("faults" in fit) {
    const errors = fit.faults.map((fault) => ({ path: fault.field, message: describeFault(fault) }));
    return refuseFields("invalid_reply", errors);
  }
  if (reply.reply === "approved" && actor.id === content.requester) {
    return new Refusal("may_not_answer", "You asked for this, so someone else must approve it.");
  }
  // What is typed in a thread is already there for all to read, which only its author can mend.
  const exposed = via === "thread" && findCredential(reply.note ?? "");
  if (exposed) {
    return new Refusal(
      "credential_refused",
      `Your reply holds ${exposed}, so it was not taken as an answer. Delete it here and replace the credential.`,
    );
  }
  return screenReply(fit.reply) ?? fit.reply;
}

function vote(draft: ItemDraft, actor: Actor, via: Via, reply: Reply): Taken | Refusal {
  const { state } = draft.item;
  const { outcome } = state;
  const earlier = state.votes.find((each) => each.by.id === actor.id);
  const notice = isNotice(draft.item);
  if (outcome && outcome.status !== "answered") return settledAlready(outcome);
  if (earlier && JSON.stringify(earlier.reply) === JSON.stringify(reply)) return "repeated";

  const vetoes = reply.reply === "declined" && mayStillDecline(draft, earlier);
  if (outcome && !notice && !vetoes) return settledAlready(outcome);
  // Until the item settles, a voter may come back with a note. It is still one vote.
  if (earlier && !vetoes && (outcome || !reply.note)) return "repeated";

  // Someone who joined a group after the post is not one of "all", and must not take the place of one who is.
  const awaited = state.everyone ?? state.responders;
  const counts = !awaited || isNamed(actor, awaited);
  const votes = [
    ...state.votes.filter((each) => each !== earlier),
    { by: personOf(actor), via, reply, counts, round: state.round },
  ];
  if (!vetoes && Array.from(joinNotes(votes.filter((each) => each.counts)) ?? "").length > MAX.note) {
    const detail = `Together, everyone's notes may be ${MAX.note} characters long. Please shorten yours.`;
    return refuseFields("invalid_reply", [{ path: "note", message: detail }]);
  }

  // A quorum that was raised stays so for those who voted under it.
  draft.update({ votes, reopened: undefined, quorum: quorumOf(draft) });
  if (!outcome) draft.notAfter = state.expiresAt;
  else if (notice && !isHeld(state)) draft.update({ updatedAt: draft.nextUpdatedAt() });
  // A second decline changes nothing, unless the first is undone.
  const stands = outcome && (notice || outcome.reply.reply === "declined");
  const verdict = stands ? undefined : verdictOf(draft);
  if (outcome && verdict) {
    if (!isHeld(state)) tellRequester(draft, "the approval was taken back.");
    withdrawOutcome(draft);
  }
  draft.audit(verdict ? "item.answered" : "item.voted", { by: personOf(actor), via, ...reply });
  if (verdict) hold(draft, verdict);
  return verdict ? "decided" : "counted";
}

/** A decline replaces one's own approval until the agent may have it, and where several must agree, anyone's held one. */
function mayStillDecline(draft: ItemDraft, own?: Vote) {
  const { state } = draft.item;
  if (state.outcome?.status !== "answered") return !state.outcome;
  if (own) return own.reply.reply === "approved" && !isExposed(state, draft.outcomeDelivery);
  return isHeld(state) && state.outcome.reply.reply === "approved" && quorumOf(draft) > 1;
}

/** An inbox that raises its quorum raises it for what is already open. Lowering it does not reach back. */
export function quorumOf({
  item,
  read,
}: {
  item: ItemDraft["item"];
  read: Pick<ItemDraft["read"], "inbox">;
}) {
  const isApproval = item.content.response.type === "approval";
  return isApproval ? Math.max(item.state.quorum, read.inbox.rules.quorum) : item.state.quorum;
}

export type Verdict = Pick<Extract<Outcome, { status: "answered" }>, "reply" | "by" | "via">;

/** The answer that the votes add up to, if they do. */
export function verdictOf(draft: ItemDraft): Verdict | undefined {
  const { votes, everyone } = draft.item.state;
  const declined = votes.find((each) => each.reply.reply === "declined");
  if (declined) return { reply: declined.reply, by: [declined.by], via: declined.via };

  const quorum = quorumOf(draft);
  const deciding = votes.filter((each) => each.counts).slice(0, quorum);
  const last = deciding[quorum - 1];
  if (!last || everyone?.some((id) => !deciding.some((each) => each.by.id === id))) return undefined;
  const note = joinNotes(deciding);
  return {
    reply: { ...last.reply, ...(note && { note }) },
    by: deciding.map((each) => each.by),
    via: last.via,
  };
}

function joinNotes(votes: Vote[]) {
  if (votes.length === 1) return votes[0]?.reply.note;
  return votes
    .flatMap(({ by, reply }) => (reply.note ? [`${by.name ?? by.id}: ${reply.note}`] : []))
    .join("\n");
}

export function hold(draft: ItemDraft, verdict: Verdict) {
  const holdMs = draft.read.inbox.rules.undoSeconds * 1000;
  draft.update({ outcome: { status: "answered", ...verdict, at: draft.now, heldUntil: draft.now + holdMs } });
  if (holdMs === 0) release(draft);
}

export function settledAlready(outcome: Outcome) {
  if (outcome.status === "closed") return new Refusal("already_settled", "The agent has closed this.");
  if (outcome.status === "expired") return new Refusal("already_settled", "This has expired.");
  const people = outcome.by.slice(0, 10).map(({ id }) => id);
  const { reply, choices } = outcome.reply;
  const what = reply === "answered" ? "answered." : describeReply({ reply, choices });
  return new Refusal("already_settled", `This is settled: ${people.join(" and ")} ${what}`, { people });
}
