import { isAbridged } from "../../blocks/question.ts";
import { answer, hasJustChanged, recordRefusal, type Taken } from "../inbox/answer.ts";
import { commentAsPerson } from "../inbox/conversation.ts";
import type { Actor } from "../inbox/directory.ts";
import type { Draft } from "../inbox/draft.ts";
import { refuseActor } from "../inbox/eligibility.ts";
import { isExposed } from "../inbox/standing.ts";
import type { ItemSituation } from "../store/records.ts";
import { MAX } from "../wire/bounds.ts";
import { Refusal } from "../wire/refusals.ts";
import { isRefusing } from "../wire/reply.ts";
import { isKnownResponse } from "../wire/responses.ts";
import { type ThreadReply, withFiles } from "./posted.ts";
import { readThreadReply } from "./thread-words.ts";
import { viewOf } from "./view.ts";

/** An answer, a comment or a refusal. `aside` is told to the person although their comment was taken. */
export type Heard = Taken | { aside?: string } | Refusal;

export const UNREAD = new Refusal(
  "unread",
  "This card does not show everything. Open View all, and answer at its end.",
);
const TOO_LONG = new Refusal(
  "too_large",
  `An answer may be ${MAX.note} characters long. Yours was not recorded.`,
);
const TOO_EARLY =
  "The card changed at about the time you replied, so your reply went to the agent as a comment and not as an answer. Please read it again.";

const FIRST_REPLY_STANDS =
  "Your earlier reply is still the answer, and this one went as a comment. To replace it, press Undo and reply again.";

/** Decides what a reply in an item's thread is, and records it as that. */
export function hear(draft: Draft<ItemSituation>, actor: Actor, typed: ThreadReply): Heard {
  const { content, state } = draft.item;
  const comment = (aside?: string) =>
    commentAsPerson(draft, actor, withFiles(typed, typed.text) ?? "") ?? { aside };
  const refuse = (refusal: Refusal) =>
    recordRefusal(draft, actor, "thread", refuseActor(actor, draft.read.inbox.rules, draft.item) ?? refusal);

  const { response } = content;
  if (typed.addressesSomeoneElse || !isKnownResponse(response)) return comment();
  if (response.type === "text" && state.outcome) {
    const isOwn = state.votes.some((vote) => vote.by.id === actor.id);
    return comment(isOwn && !isExposed(state, draft.outcomeDelivery) ? FIRST_REPLY_STANDS : undefined);
  }
  const reading = readThreadReply(response, typed.text);
  if ("comment" in reading) return comment(state.outcome ? undefined : reading.ambiguous);

  const at = Number(typed.ts) * 1000;
  // Typed before an undo, it must not bring the answer back by arriving after it.
  const predatesRound = state.roundOpenedAt > state.postedAt && at < state.roundOpenedAt;
  const { shown } = draft.read.card;
  // Until its post is on record, nobody knows which revision the card shows.
  const mayShowOlder = !shown && state.revision > 1;
  if (predatesRound || mayShowOlder || hasJustChanged(draft.read, at)) return comment(TOO_EARLY);

  const reply = { ...reading.reply, note: withFiles(typed, reading.reply.note) };
  if (Array.from(reply.note ?? "").length > MAX.note) return refuse(TOO_LONG);
  const saysYes = !isRefusing(reply) && reply.reply !== "answered";
  if (
    saysYes &&
    (shown?.abridged ?? isAbridged(viewOf(draft.read))) &&
    (!state.outcome || response.type === "none")
  )
    return refuse(UNREAD);
  return answer(draft, { actor, via: "thread", saw: { round: state.round }, reply });
}
