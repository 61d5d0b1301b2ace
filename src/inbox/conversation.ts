import { findCredential } from "../secrets/mask.ts";
import { MAX } from "../wire/bounds.ts";
import type { Comment } from "../wire/item.ts";
import { Refusal } from "../wire/refusals.ts";
import { describeAnswer, describeItem, nameOf } from "../wire/wording.ts";
import { recordRefusal } from "./answer.ts";
import { type Actor, personOf } from "./directory.ts";
import type { ItemDraft } from "./draft.ts";
import { refuseActor } from "./eligibility.ts";
import { notGiven } from "./not-found.ts";
import { itemRef, takeBack } from "./outcomes.ts";
import { reveal } from "./reveal.ts";
import { readsOpen } from "./standing.ts";

// What passes between an agent and people about an item, other than its question and its answer.

function keepComment(draft: ItemDraft, { text, by }: Pick<Comment, "text" | "by">) {
  const { comments, revision } = draft.item.state;
  const comment = { text, by, revision, at: new Date(draft.now).toISOString() };
  draft.update({
    comments: [...comments, comment].slice(-MAX.commentsKept),
    updatedAt: draft.nextUpdatedAt(),
  });
  draft.audit("item.commented", { by, text });
}

export function commentAsAgent(draft: ItemDraft, text: string) {
  const { agent, inbox } = draft.read;
  if (!agent.inboxes.includes(inbox.name)) return notGiven(agent);
  const { agentComments = 0 } = draft.item.state;
  if (agentComments >= MAX.commentsPerRevision) {
    return new Refusal(
      "too_many_comments",
      `A revision takes ${MAX.commentsPerRevision} comments. Post a new revision.`,
    );
  }
  draft.update({ agentComments: agentComments + 1 });
  keepComment(draft, { text });
  draft.notes.push({ kind: "comment", agent: draft.read.agent.name, text });
  return reveal(draft);
}

/** Why a person's words in a thread cannot go to the agent. */
export function refuseText(text: string, maxLength: number) {
  const credential = findCredential(text);
  if (credential) {
    const detail = `Your reply holds ${credential}, so the agent did not get it. Delete it here and replace it.`;
    return new Refusal("credential_refused", detail);
  }
  if (Array.from(text).length <= maxLength) return undefined;
  return new Refusal("too_large", `Your reply is over ${maxLength} characters, so the agent did not get it.`);
}

export function commentAsPerson(draft: ItemDraft, actor: Actor, text: string) {
  const refusal = refuseActor(actor, draft.read.inbox.rules, draft.item) ?? refuseText(text, MAX.comment);
  if (refusal) return recordRefusal(draft, actor, "thread", refusal);

  const by = personOf(actor);
  const item = itemRef(draft.item);
  const message = `${nameOf(by)} commented on your ask ${describeItem(item)}. It is not an answer: ${JSON.stringify(text)}`;
  keepComment(draft, { text, by });
  draft.deliver({ type: "item.commented", data: { item, comment: { text, by }, text: message } });
  return undefined;
}

export function close(draft: ItemDraft, reason: string, revision?: number) {
  const { state } = draft.item;
  if (revision !== undefined && revision !== state.revision) {
    return new Refusal("revision_conflict", `revision: the item stands at revision ${state.revision}.`);
  }
  if (readsOpen(state)) takeBack(draft, reason);
  // Even to refuse is to tell the agent that there is an answer, so it is revealed either way.
  const item = reveal(draft);
  if (!item.answer) return item;
  return new Refusal(
    "already_settled",
    `The item has its answer, so it cannot be closed. ${describeAnswer(item.answer)}`,
  );
}

/** Once per revision, so that no agent waits for an answer to a card that nobody can see. */
export function reportCardFailure(draft: ItemDraft, error: string) {
  const { state } = draft.item;
  if (state.cardFailureReported || state.outcome) return;
  const item = itemRef(draft.item);
  const text = `Slack will not show your ask ${describeItem(item)}, so nobody can answer it yet: ${error}`;
  draft.update({ cardFailureReported: true });
  draft.audit("card.failed", { error });
  draft.deliver({ type: "item.failed", data: { item, error, text } });
}
