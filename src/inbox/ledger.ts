import type { Change } from "../store/change.ts";
import type { Place } from "../store/inboxes.ts";
import { clockOf, type ItemSituation, type Situation } from "../store/records.ts";
import { TOPIC } from "../store/signals.ts";
import type { Store } from "../store/store.ts";
import { Draft } from "./draft.ts";
import { Guesses, WRONG_GUESS } from "./guesses.ts";
import { type Attempt, beginAttempt } from "./handoff.ts";
import { nonce } from "./ids.ts";
import { indexOf } from "./standing.ts";
import { catchUpWithClock, closeIfOrphaned } from "./time.ts";

/** Room for one job, held while a commit is in flight. Called with the job, or with nothing to give it back. */
export type Slot<Job> = (job?: Job) => void;

/**
 * The workers of this process. Work that a commit causes is leased in that same commit and starts straight
 * from it. Where a worker has no room, the work stays due in the database for any replica to claim.
 */
export interface Crew {
  painter: {
    reserve(): Slot<ItemSituation> | undefined;
    /** A card changed whose lease this commit did not get. */
    notice(situation?: ItemSituation): void;
    /** Replaces messages whose cards no longer exist. */
    retire(places: Place[], why: string): void;
  };
  courier: {
    reserve(agentId: number): Slot<{ attempt: Attempt; situation: Situation }> | undefined;
    wakeIn(ms: number): void;
  };
  alarms: { set(itemId: string, inMs?: number): void };
  metrics: { answered(seconds: number): void };
}

export interface Transacted<Read, Result> {
  result: Result;
  situation: Read;
}

const MAX_TRIES = 100;

/** Runs transitions: one read, one commit against what was read, and again if another writer came between. */
export class Ledger {
  readonly guesses = new Guesses();
  readonly #store: Store;
  readonly #crew: () => Crew;
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(store: Store, crew: () => Crew) {
    this.#store = store;
    this.#crew = crew;
  }

  /**
   * Undefined if there is nothing to `load`. Transitions with one `subject` take turns within this process,
   * so that a crowd on one item does not spend its time losing races. `known` saves the first read.
   * If it is a guess, the transition commits on it or throws `WRONG_GUESS`.
   */
  async transact<Read extends Situation, Result>(
    subject: string,
    load: () => Promise<Read | undefined>,
    transition: (draft: Draft<Read>) => Result,
    known?: Read,
  ): Promise<Transacted<Read, Result> | undefined> {
    const run = (first?: Read) => this.#run(load, transition, first);
    const ahead = this.#turns.get(subject);
    if (ahead && known?.isGuess) throw WRONG_GUESS;
    const turn = ahead
      ? ahead.then(
          () => run(),
          () => run(),
        )
      : run(known);
    this.#turns.set(subject, turn);
    try {
      return await turn;
    } finally {
      if (this.#turns.get(subject) === turn) this.#turns.delete(subject);
    }
  }

  onItem<Result>(id: string, transition: (draft: Draft<ItemSituation>) => Result, known?: ItemSituation) {
    return this.transact(id, () => this.#store.situations.ofItem(id), transition, known);
  }

  onDelivery<Result>(
    { id, itemId }: { id: string; itemId?: string | null },
    transition: (draft: Draft) => Result,
    known?: Situation,
  ) {
    return this.transact(itemId ?? id, () => this.#store.situations.ofDelivery(id), transition, known);
  }

  async #run<Read extends Situation, Result>(
    load: () => Promise<Read | undefined>,
    transition: (draft: Draft<Read>) => Result,
    known?: Read,
  ) {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const read = (tries === 0 && known) || (await load());
      if (!read) return undefined;
      const draft = new Draft(read, clockOf(read));
      const anyDraft: Draft = draft;
      if (anyDraft.hasItem()) catchUpWithClock(anyDraft);
      const result = transition(draft);
      if (anyDraft.hasItem()) closeIfOrphaned(anyDraft);
      const situation = await this.#commit(draft);
      if (read.isGuess && (!situation || situation === read)) throw WRONG_GUESS;
      if (situation) return { result, situation };
    }
    throw new Error(`a transition lost ${MAX_TRIES} races in a row`);
  }

  async #commit<Read extends Situation>(draft: Draft<Read>) {
    const { painter, courier } = this.#crew();
    const sends = [...draft.deliveries.values()].flatMap((delivery) => {
      const isNewlyDue = delivery.dueAt !== null && delivery.dueAt <= draft.now;
      const slot =
        isNewlyDue && !draft.read.deliveries.includes(delivery) && courier.reserve(draft.read.agent.id);
      return slot ? [{ slot, attempt: beginAttempt(draft, delivery.id) }] : [];
    });
    const change = draft.toChange();
    if (!change) return draft.read;
    const needsPainter = change.repaint || change.notes.length > 0;
    const hasOwnCard = draft.item !== null && draft.item.cardId === draft.item.id;
    const paint = needsPainter && hasOwnCard ? painter.reserve() : undefined;
    if (paint) change.lease = nonce();

    let situation: Read | undefined;
    try {
      const committed = await this.#store.commit(change);
      situation = committed && draft.toSituation(committed.card);
    } finally {
      for (const { slot, attempt } of sends) slot(situation && attempt && { attempt, situation });
      const painted = hasOwnCard && situation?.card ? (situation as ItemSituation) : undefined;
      const leased = change.lease !== undefined && painted?.card.lease === change.lease;
      paint?.(leased ? painted : undefined);
      if (situation && needsPainter && !leased) painter.notice(painted);
    }
    if (situation) this.#announce(change, draft.now);
    return situation;
  }

  #announce({ read, item, session, deliveries }: Change, now: number) {
    const { painter, courier, alarms, metrics } = this.#crew();
    const agentId = read.agent.id;
    const topics: string[] = [];

    if (item) {
      const before = read.item ? indexOf(read.item) : undefined;
      const { dueAt, phase, updatedAt } = item.index;
      if (dueAt !== before?.dueAt) alarms.set(item.record.id, dueAt === undefined ? undefined : dueAt - now);
      const { outcome, postedAt } = item.record.state;
      if (outcome?.status === "answered" && phase === "answered" && before?.phase !== phase)
        metrics.answered((outcome.at - postedAt) / 1000);
      if (updatedAt !== before?.updatedAt) topics.push(TOPIC.item(item.record.id), ...listTopics(read));
      else if (phase !== before.phase && read.inbox) topics.push(TOPIC.inbox(read.inbox.id));
    }
    const sessionChanged = session !== undefined && session.version > 0;
    if (sessionChanged || deliveries.some(({ version }) => version === 1)) {
      topics.push(TOPIC.mailbox(agentId, read.session.name), TOPIC.mailbox(agentId));
    }
    if (sessionChanged) courier.wakeIn(0);
    if (sessionChanged || (item && read.item && item.record.cardId !== read.item.cardId)) painter.notice();
    for (const { dueAt, state } of deliveries)
      if (dueAt !== null && !state.attempt) courier.wakeIn(dueAt - now);
    this.#store.signals.emit(topics);
  }
}

/** The lists that show this situation's item. */
export const listTopics = ({ agent, session, inbox }: Situation) => [
  TOPIC.items(agent.id, session.name),
  TOPIC.items(agent.id),
  ...(inbox ? [TOPIC.inbox(inbox.id)] : []),
];
