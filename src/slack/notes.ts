import type { WebClient } from "@slack/web-api";
import type { Drawing } from "../../blocks/card.ts";
import { renderAgentComment, renderNote } from "../../blocks/thread.ts";
import type { PendingNote } from "../store/cards.ts";
import type { CardRecord, Note } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { backOff, type Step } from "./draw.ts";
import { type Failure, failureOf } from "./failures.ts";
import type { Message, Messages, Place } from "./messages.ts";

/** After this many, a note that fails in no way we know stops holding up those behind it. */
const MAX_UNEXPLAINED_FAILURES = 8;

/** About an hour's worth. */
const MAX_REFUSED_TRIES = 320;

/** Says what the bot has to say in or about a card's thread, each thing once. */
export class NoteSender {
  readonly #web: WebClient;
  readonly #messages: Messages;
  readonly #inboxes: Store["inboxes"];

  constructor(web: WebClient, messages: Messages, inboxes: Store["inboxes"]) {
    this.#web = web;
    this.#messages = messages;
    this.#inboxes = inboxes;
  }

  async step(card: CardRecord, pending: PendingNote): Promise<Step> {
    const { id, note } = pending;
    const settled = { ...card, inDoubt: false, failures: 0 };
    try {
      const place = await this.#placeFor(card, note);
      if (place && note.kind === "reaction") {
        await this.#web.reactions.add({ channel: place.channel, timestamp: note.ts, name: note.name });
      } else if (place && (await this.#sendPart(card, pending, place)) === "more") {
        return { card: settled, sentPartOf: id };
      }
      return { card: settled, sentNote: id };
    } catch (error) {
      const failure = failureOf(error);
      if (!failure) throw error;
      if (failure.code === "already_reacted") return { card: settled, sentNote: id };
      if (!isWorthRetrying(failure, card, note)) return { card: settled, sentNote: id, failure };
      const inDoubt = card.inDoubt || failure.kind === "unknown";
      return { ...backOff({ ...card, inDoubt }, failure), noteWaits: true, failure };
    }
  }

  async #sendPart(card: CardRecord, pending: PendingNote, place: Place) {
    const { id, note, partsSent } = pending;
    const tag = `${card.id}:${id}:${partsSent}`;
    const post = async (messages: Message[]) => {
      const message = messages[partsSent];
      if (message) await this.#messages.post(place, message, tag, note.kind === "line" && note.broadcast);
    };
    const parts = messagesFor(pending);
    if (!card.inDoubt || !(await this.#messages.findTagged(place, card.triedAt ?? 0)).has(tag)) {
      await post(parts).catch((error: unknown) => {
        if (failureOf(error)?.kind !== "content") throw error;
        return post(messagesFor(pending, { detail: "plain" }));
      });
    }
    return partsSent + 1 < parts.length ? "more" : "done";
  }

  /** Undefined if the card is gone: a reply to a deleted message would land in the channel. */
  async #placeFor(card: CardRecord, note: Note): Promise<Place | undefined> {
    if (note.kind === "direct") return { channel: await this.#messages.channelOf(note.to) };
    if (card.kind !== "announcement")
      return card.channel && card.ts ? { channel: card.channel, thread: card.ts } : undefined;
    const inbox = await this.#inboxes.findById(card.inboxId);
    return inbox && { channel: await this.#messages.channelOf(inbox.rules.channel) };
  }
}

function messagesFor({ note, about }: PendingNote, drawing?: Drawing): Message[] {
  if (note.kind === "reaction") return [];
  const isOwn = about === null || note.kind === "direct" || (note.kind === "line" && note.broadcast);
  const intro = isOwn ? "" : `About ${JSON.stringify(about)}: `;
  if (note.kind === "comment")
    return [...(intro ? [renderNote(intro)] : []), ...renderAgentComment(note.agent, note.text, drawing)];
  return [renderNote(intro + note.text, note.kind === "line" ? note.people : [])];
}

function isWorthRetrying({ kind, code }: Failure, card: CardRecord, note: Note) {
  if (kind === "throttled" || kind === "transient") return true;
  if (kind === "credentials") return code !== "missing_scope";
  // An agent was told that its words were taken, so they wait a while for the channel to be mended.
  if (kind === "destination") return note.kind === "comment" && card.failures < MAX_REFUSED_TRIES;
  if (kind !== "unknown") return false;
  const isOutage = /^(http_|E|UND_|internal_error|fatal_error)/.test(code);
  return isOutage || (note.kind !== "reaction" && card.failures < MAX_UNEXPLAINED_FAILURES);
}
