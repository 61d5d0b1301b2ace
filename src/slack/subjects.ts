import { type Drawing, renderCard } from "../../blocks/card.ts";
import { renderDigest } from "../../blocks/digest.ts";
import { renderSessionCard } from "../../blocks/session.ts";
import { readsOpen } from "../inbox/standing.ts";
import type { DigestRecord } from "../store/digests.ts";
import { clockOf, type ItemSituation } from "../store/records.ts";
import type { StartRecord } from "../store/starts.ts";
import type { Message } from "./messages.ts";
import { viewOf } from "./view.ts";

/** What a card shows, whatever its kind, as read at one moment. */
export interface Subject {
  /** The card's count of changes at that moment. */
  wanted: number;
  /** The inbox's conversation. */
  target: string;
  revision: number;
  /** Whether anyone would miss the card. If not, one that was deleted or refused is left at that. */
  isNeeded: boolean;
  /** Only an item's own card has one. */
  situation?: ItemSituation;
  now(): number;
  render(drawing: Drawing, isNewMessage: boolean): Message & { abridged: boolean };
}

export function itemSubject(situation: ItemSituation): Subject {
  const view = viewOf(situation);
  return {
    wanted: situation.card.wanted,
    target: situation.inbox.rules.channel,
    revision: view.revision,
    isNeeded: readsOpen(situation.item.state),
    situation,
    now: () => clockOf(situation),
    // In a new message, the names of those who have yet to acknowledge would ping them all.
    render: (drawing, isNewMessage) => renderCard(isNewMessage ? { ...view, awaited: [] } : view, drawing),
  };
}

export function sessionSubject({
  id,
  agent,
  settings,
  text,
  repository,
  target,
  card,
}: StartRecord): Subject | undefined {
  const { start, state, error, stoppedBy, cutOff } = settings;
  if (!start) return undefined;
  const view = {
    id,
    agent,
    text,
    state,
    error,
    brief: start.brief,
    startedBy: start.by.id,
    stoppedBy: stoppedBy?.id,
    cutOff,
    repository: repository ?? undefined,
  };
  return {
    wanted: card.wanted,
    target,
    revision: 1,
    isNeeded: state === "waiting" || state === "running",
    now: Date.now,
    render: (drawing) => renderSessionCard(view, drawing),
  };
}

export function digestSubject({ card, target, ...counts }: DigestRecord): Subject {
  return {
    wanted: card.wanted,
    target,
    revision: 1,
    isNeeded: counts.waiting + counts.held > 0,
    now: Date.now,
    render: (drawing) => renderDigest({ id: card.id, ...counts }, drawing),
  };
}
