import type { ItemState } from "../store/records.ts";
import { MAX, WIRE_VERSION } from "../wire/bounds.ts";
import type { InboxRules } from "../wire/inbox.ts";
import type { Content, PostedItem } from "../wire/item.ts";
import type { Post } from "../wire/post.ts";
import { Refusal, refuseFields } from "../wire/refusals.ts";
import { fitReply } from "../wire/reply.ts";
import { isGroupId } from "../wire/text.ts";
import type { Audience } from "./audience.ts";
import type { Draft } from "./draft.ts";
import { newId, nonce, sha256 } from "./ids.ts";
import { notGiven } from "./not-found.ts";
import { announceReopening, voidHeldAnswer } from "./outcomes.ts";
import { reveal } from "./reveal.ts";
import { refuseStopped, touchSession } from "./sessions.ts";
import { isBlocking, readsOpen } from "./standing.ts";

const NOTICE_LIFE_SECONDS = 7 * 86_400;

export interface PostCommand {
  /** With credentials masked. */
  post: Post;
  masked: number;
  contentHash: string;
  /** Who may settle it, or why nobody could. */
  audience: Audience | Refusal;
  idempotency?: { receipt: string; bodyHash: string };
  eventReceipt?: string;
}

interface PostReceipt {
  bodyHash: string;
  revision: number;
}

export function contentOf(post: Post): Content {
  const { key: _key, session: _session, inbox: _inbox, ifRevision: _ifRevision, ...content } = post;
  const fit = post.default && fitReply(post.response, post.default);
  const fallback = fit && "reply" in fit ? fit.reply : undefined;
  return { ...content, needsReply: post.needsReply ?? post.response.type !== "none", default: fallback };
}

const withSortedKeys = (_key: string, value: unknown) =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** Parsing has put every key in the schema's order, except those of `metadata`. */
export const hashOf = ({ metadata, ...rest }: Post | Content) =>
  sha256(JSON.stringify(rest) + (metadata ? JSON.stringify(metadata, withSortedKeys) : ""));

export function post(draft: Draft, command: PostCommand): { item: PostedItem; created: boolean } | Refusal {
  const { idempotency, eventReceipt, post: posted } = command;
  const { receipts, inbox, agent } = draft.read;

  const earlier = idempotency && (receipts[idempotency.receipt] as PostReceipt | undefined);
  if (earlier) {
    if (earlier.bodyHash === idempotency.bodyHash && draft.hasItem()) {
      return { item: { ...reveal(draft), postedRevision: earlier.revision }, created: false };
    }
    return new Refusal(
      "idempotency_conflict",
      "This Idempotency-Key was used with another body. Use a new key.",
    );
  }
  if (!inbox || !agent.inboxes.includes(inbox.name)) return notGiven(agent);
  if (eventReceipt && eventReceipt in receipts) {
    return new Refusal(
      "already_posted",
      "eventId: this inbox has already had that event. Nothing more is needed.",
    );
  }
  if (posted.inbox !== undefined && posted.inbox !== inbox.name) {
    return new Refusal(
      "inbox_fixed",
      `inbox: this key lives in "${inbox.name}". Use another key to post elsewhere.`,
    );
  }
  const standsAt = draft.item?.state.revision ?? 0;
  if (posted.ifRevision !== undefined && posted.ifRevision !== standsAt) {
    return new Refusal(
      "revision_conflict",
      `ifRevision: the item stands at revision ${standsAt}. Read it again.`,
    );
  }

  const isRepeat =
    draft.item && readsOpen(draft.item.state) && draft.item.state.contentHash === command.contentHash;
  const refusal = refuseStopped(draft) ?? (isRepeat ? undefined : revise(draft, command, inbox.rules));
  if (refusal) return refusal;
  if (!draft.hasItem()) throw new Error("a post that was not refused left no item");

  touchSession(draft);
  const { revision } = draft.item.state;
  if (idempotency) draft.receipts[idempotency.receipt] = { bodyHash: idempotency.bodyHash, revision };
  if (eventReceipt) draft.receipts[eventReceipt] = {};
  return { item: { ...reveal(draft), postedRevision: revision }, created: !isRepeat };
}

function revise(draft: Draft, command: PostCommand, rules: InboxRules) {
  const { audience } = command;
  if (audience instanceof Refusal) return audience;
  const content = contentOf(command.post);
  const times = timesOf(content, rules, draft.now);
  const invalid = (path: string, message: string) => refuseFields("invalid_request", [{ path, message }]);
  if (times.expiresAt !== undefined && times.expiresAt <= draft.now)
    return invalid("expiresAt", "is in the past");
  if (times.expiresAt !== undefined && times.expiresAt > draft.now + MAX.seconds * 1000)
    return invalid("expiresAt", "is more than ten years away");
  const group = content.notify?.find((id) => isGroupId(id) && !rules.mayNotify?.includes(id));
  if (group) return invalid("notify", `${group} is not among the inbox's mayNotify groups`);

  const before = draft.item;
  if (content.needsReply && !(before && isBlocking(before))) {
    // Counted as of this draft: the item itself may just have settled by the clock.
    const justSettled = draft.read.item && isBlocking(draft.read.item);
    if (!justSettled && draft.session.blockingItems >= rules.maxOpen) {
      return new Refusal(
        "too_many_open",
        `This session already has ${rules.maxOpen} open items that need a reply.`,
      );
    }
    if (!justSettled) draft.maxBlocking = rules.maxOpen;
  }

  if (draft.hasItem()) voidHeldAnswer(draft, "changed the question");
  const isNotice = content.response.type === "none";
  // What was said in one conversation is not for the people of another.
  const hasMoved = (draft.read.card?.shown?.target ?? rules.channel) !== rules.channel;
  const state: ItemState = {
    revision: (before?.state.revision ?? 0) + 1,
    wireVersion: WIRE_VERSION,
    contentHash: command.contentHash,
    masked: command.masked,
    postedAt: draft.now,
    updatedAt: draft.nextUpdatedAt(),
    round: nonce(),
    roundOpenedAt: draft.now,
    ...times,
    ...audience,
    mentions: [...new Set([...((!isNotice && rules.notify) || []), ...(content.notify ?? [])])],
    votes: [],
    comments: hasMoved ? [] : (before?.state.comments ?? []),
  };
  const id = before?.id ?? newId("itm");
  // An item that was in a digest gets a card of its own for a new question.
  draft.setItem({ id, key: command.post.key, cardId: id, content, state });
  draft.audit("item.posted", { content });

  if (before?.cardId === id && draft.hasItem()) {
    const unpinged = state.mentions.filter((each) => !before.state.mentions.includes(each));
    if (!readsOpen(before.state))
      announceReopening(draft, "The agent has posted this again.", state.mentions);
    else if (unpinged.length > 0) announceReopening(draft, "The agent has updated this.", unpinged);
  }
  return undefined;
}

function timesOf(content: Content, rules: InboxRules, now: number) {
  const after = (seconds?: number) => (seconds === undefined ? undefined : now + seconds * 1000);
  const awaitsNobody = content.response.type === "none" && !content.responders;
  return {
    expiresAt: content.expiresAt
      ? Date.parse(content.expiresAt)
      : after(content.expiresInSeconds ?? (awaitsNobody ? NOTICE_LIFE_SECONDS : undefined)),
    remindAt: awaitsNobody ? undefined : after(rules.remindAfterSeconds),
    escalateAt: awaitsNobody ? undefined : after(rules.escalate?.afterSeconds),
  };
}
