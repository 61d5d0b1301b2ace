import { setTimeout as sleep } from "node:timers/promises";
import type { Detail } from "../../blocks/card.ts";
import { renderNote } from "../../blocks/thread.ts";
import type { Report } from "../store/cards.ts";
import type { Place } from "../store/inboxes.ts";
import type { CardRecord, Shown } from "../store/records.ts";
import { explain, type Failure, failureOf } from "./failures.ts";
import type { Messages } from "./messages.ts";
import { nextRest } from "./pacer.ts";
import type { Subject } from "./subjects.ts";
import type { Uploads } from "./uploads.ts";

export const DETAILS: Detail[] = ["full", "linked-images", "plain"];

const MAX_BACKOFF_MS = 10_000;
/** An invitation wakes a failed card at once. This is for whatever else may mend a channel. */
const FAILED_RETRY_MS = 5 * 60_000;
/** Slack takes seconds over an upload, and refuses to show it meanwhile. This many more tries last about eight. */
const UPLOAD_RETRIES = 4;

export type Step = Report & { failure?: Failure };

export function backOff(card: CardRecord, failure: Failure): Report {
  if (failure.kind === "throttled")
    return { card, retryInMs: Math.ceil(failure.retryAfterMs ?? MAX_BACKOFF_MS) };
  const retryInMs = Math.round(Math.min(500 * 2 ** card.failures, MAX_BACKOFF_MS) * (1 + Math.random() / 4));
  return { card: { ...card, failures: card.failures + 1 }, retryInMs };
}

/** Brings a card's message one step nearer to its subject. */
export class CardDrawer {
  readonly #messages: Messages;
  readonly #uploads: Uploads;

  constructor(messages: Messages, uploads: Uploads) {
    this.#messages = messages;
    this.#uploads = uploads;
  }

  async step(leased: CardRecord, subject: Subject): Promise<Step> {
    const hasMoved = leased.shown !== null && leased.shown.target !== subject.target;
    // After its inbox has moved, a new question goes to the new conversation.
    const card = hasMoved && leased.shown?.revision !== subject.revision ? withoutMessage(leased) : leased;
    if (card !== leased) await this.#retire(leased);
    const upToDate = { ...card, drawn: subject.wanted, failures: 0 };
    const wasDeletedOrFailed = card.ts === null && card.state !== "pending" && !card.inDoubt;
    if (wasDeletedOrFailed && !subject.isNeeded) return { card: upToDate };

    const uploads = subject.situation && (await this.#uploads.of(subject.situation));
    const mayRetryUpload = Boolean(uploads?.any) && card.failures < UPLOAD_RETRIES;
    try {
      if (uploads?.missing && mayRetryUpload) {
        await this.#uploads.send(uploads.missing);
        return { card };
      }
      if (card.ts === null && card.inDoubt) return { card: await this.#lookForLostPost(card, subject) };
      return { card: await this.#draw(upToDate, subject, uploads?.files, mayRetryUpload) };
    } catch (error) {
      const failure = failureOf(error);
      if (!failure) throw error;
      const isUploadsFault = mayRetryUpload && (uploads?.missing || failure.kind === "content");
      return {
        ...(isUploadsFault ? backOff(card, failure) : recover(card, subject, failure, hasMoved)),
        failure,
      };
    }
  }

  /** For messages that have no row to retry from. One that is missed still refuses every click. */
  async retireAll(places: Place[], why: string, signal: AbortSignal) {
    for (const { channel, ts } of places) {
      while (!signal.aborted) {
        try {
          await this.#messages.update(channel, ts, renderNote(why));
          break;
        } catch (error) {
          const failure = failureOf(error);
          if (!failure) throw error;
          if (failure.kind !== "throttled") break;
          await sleep(failure.retryAfterMs ?? MAX_BACKOFF_MS, undefined, { signal }).catch(() => undefined);
        }
      }
    }
  }

  /** An open card left behind would go on asking the old question. If this fails, its first click retires it. */
  async #retire({ channel, ts }: CardRecord) {
    if (!channel || !ts) return;
    const message = renderNote("This was asked again, in the conversation that its inbox has moved to.");
    await this.#messages.update(channel, ts, message).catch((error: unknown) => {
      if (!failureOf(error)) throw error;
    });
  }

  async #lookForLostPost(card: CardRecord, subject: Subject): Promise<CardRecord> {
    const { target } = subject;
    const channel = await this.#messages.channelOf(target);
    const ts = (await this.#messages.findTagged({ channel }, card.triedAt ?? 0)).get(card.id);
    if (!ts) return { ...card, inDoubt: false };
    // Which revision it shows is not known. If there has been only one, the card has not changed under anyone.
    const shown: Shown = { target, revision: 1, abridged: subject.render({}, true).abridged, simplified: 0 };
    return { ...card, inDoubt: false, state: "posted", error: null, channel, ts, shown };
  }

  async #draw(
    card: CardRecord,
    subject: Subject,
    files: Record<string, string> | undefined,
    fullOnly: boolean,
  ) {
    const { shown } = card;
    const { revision } = subject;
    const target = card.ts && shown ? shown.target : subject.target;
    const channel = (card.ts && card.channel) || (await this.#messages.channelOf(target));
    const sameQuestion = shown?.revision === revision && !shown.isDoubtful;
    let refused = "";

    for (let simplified = sameQuestion ? shown.simplified : 0; ; simplified++) {
      const { abridged, ...message } = subject.render({ detail: DETAILS[simplified], files }, !card.ts);
      const isLast = simplified === DETAILS.length - 1;
      if (refused && refused === JSON.stringify(message) && !isLast) continue;
      try {
        if (card.ts) await this.#messages.update(channel, card.ts, message);
        const ts = card.ts ?? (await this.#messages.post({ channel }, message, card.id));
        const revisedAt = card.ts && !sameQuestion ? subject.now() : shown?.revisedAt;
        const nowShown = { target, revision, revisedAt, abridged, simplified, rest: nextRest(card) };
        return { ...card, state: "posted" as const, error: null, channel, ts, shown: nowShown };
      } catch (error) {
        if (isLast || fullOnly || failureOf(error)?.kind !== "content") throw error;
        refused = JSON.stringify(message);
      }
    }
  }
}

const withoutMessage = (card: CardRecord): CardRecord => ({ ...card, ts: null, shown: null, inDoubt: false });

function recover(card: CardRecord, subject: Subject, failure: Failure, hasMoved: boolean): Report {
  switch (failure.kind) {
    case "message-gone":
      return { card: withoutMessage(card) };
    case "message-locked":
      // The old message still shows, and is wrong, so even a settled item gets a new one.
      return { card: { ...withoutMessage(card), state: "pending" } };
    case "destination":
    case "content": {
      if (hasMoved && card.ts) return { card: withoutMessage(card) };
      const failed = { ...card, state: "failed" as const, error: explain(failure), inDoubt: false };
      return subject.isNeeded
        ? { card: failed, retryInMs: FAILED_RETRY_MS }
        : { card: { ...failed, drawn: subject.wanted } };
    }
    default:
      return backOff(
        { ...card, inDoubt: card.inDoubt || (card.ts === null && failure.kind === "unknown") },
        failure,
      );
  }
}
