import type { Logger } from "pino";
import { reportCardFailure } from "../inbox/conversation.ts";
import { nonce } from "../inbox/ids.ts";
import { type Ledger, listTopics, type Slot } from "../inbox/ledger.ts";
import { Pump } from "../inbox/pump.ts";
import type { PendingNote } from "../store/cards.ts";
import type { Place } from "../store/inboxes.ts";
import { type CardRecord, type ItemSituation, PRIORITY, type Priority } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { CardDrawer, Step } from "./draw.ts";
import type { NoteSender } from "./notes.ts";
import { type Pacer, restLeft } from "./pacer.ts";
import { digestSubject, itemSubject, sessionSubject } from "./subjects.ts";

const MAX_CARDS_AT_ONCE = 256;
/** Most webhooks answer within this, and then one edit says "the agent has it" in place of two. */
const HANDOFF_GRACE_MS = 150;

/** What calls Slack at one priority. */
export interface Hands {
  drawer: CardDrawer;
  notes: NoteSender;
}

interface Easel {
  /** The item as this process last committed or read it. */
  situation?: ItemSituation;
  onNewer?: () => void;
}

/**
 * Keeps cards in step with their items. Only the holder of a card's lease draws it, always as it stands and
 * again while it is behind, so edits coalesce and cannot land out of order.
 */
export class Painter {
  readonly #store: Store;
  readonly #ledger: Ledger;
  readonly #hands: Record<Priority, Hands>;
  readonly #pacer?: Pacer;
  readonly #log: Logger;
  readonly #pump: Pump;
  readonly #easels = new Map<string, Easel>();
  readonly #stopping = new AbortController();
  #busy = 0;
  #backlogged = false;

  constructor(store: Store, ledger: Ledger, hands: Record<Priority, Hands>, log: Logger, pacer?: Pacer) {
    this.#store = store;
    this.#ledger = ledger;
    this.#hands = hands;
    this.#pacer = pacer;
    this.#log = log;
    this.#pump = new Pump(() => this.#claimDue(), log);
  }

  reserve(): Slot<ItemSituation> | undefined {
    // Where calls are scarce, no card may jump the queue.
    if (this.#pacer || this.#pump.stopped || this.#busy >= MAX_CARDS_AT_ONCE) return undefined;
    this.#busy++;
    return (situation) => (situation ? this.#start(situation.card, situation) : this.#free());
  }

  notice(situation?: ItemSituation) {
    const easel = situation && this.#easels.get(situation.card.id);
    if (easel && situation.card.wanted > (easel.situation?.card.wanted ?? 0)) {
      easel.situation = situation;
      easel.onNewer?.();
    }
    if (!situation?.card.lease) this.#pump.wake();
  }

  retire(places: Place[], why: string) {
    const { drawer } = this.#hands[PRIORITY.normal];
    this.#pump.track(drawer.retireAll(places, why, this.#stopping.signal));
  }

  stop() {
    this.#stopping.abort();
    return this.#pump.drain();
  }

  async #claimDue() {
    const room = MAX_CARDS_AT_ONCE - this.#busy;
    const paced = await this.#pacer?.claim(room);
    const cards = paced?.cards ?? (room > 0 ? await this.#store.cards.claimDue(nonce(), room) : []);
    if (paced) this.#pump.wakeIn(paced.againInMs);
    this.#backlogged = paced !== undefined || cards.length >= room;
    this.#busy += cards.length;
    for (const card of cards) this.#start(card);
  }

  #free() {
    this.#busy--;
    if (this.#backlogged) this.#pump.wake();
  }

  #start(card: CardRecord, situation?: ItemSituation) {
    const easel = { situation };
    this.#easels.set(card.id, easel);
    const painted = this.#paint(card, easel).finally(() => {
      if (this.#easels.get(card.id) === easel) this.#easels.delete(card.id);
      this.#pacer?.endTurn(card.id);
      this.#free();
    });
    this.#pump.track(painted);
  }

  async #paint(leased: CardRecord, easel: Easel) {
    let card = leased;
    let note: PendingNote | null = null;
    while (card.lease) {
      const { failure, ...report }: Step =
        card.drawn < card.wanted
          ? await this.#draw(card, easel)
          : note
            ? await this.#hands[card.priority].notes.step(card, note)
            : { card };
      if (failure && failure.code !== "held_back") {
        const level = failure.kind === "credentials" ? "error" : "warn";
        this.#log[level]({ cardId: card.id, error: failure.code }, "Slack did not take a message");
      }
      if ((failure?.kind === "destination" || failure?.kind === "content") && report.card.state === "failed")
        await this.#tellAgent(report.card);

      const progress = await this.#store.cards.report(report);
      if (!progress) return;
      if (easel.situation && (progress.card.state !== card.state || progress.card.error !== card.error)) {
        this.#store.signals.emit(listTopics(easel.situation));
      }
      if (report.retryInMs !== undefined) this.#pump.wakeIn(report.retryInMs);
      ({ card, note } = progress);
    }
  }

  async #draw(card: CardRecord, easel: Easel): Promise<Step> {
    const retryInMs = this.#pacer ? restLeft(card) : 0;
    if (retryInMs > 0) return { card, retryInMs };
    const subject = await this.#subjectOf(card, easel);
    return subject
      ? this.#hands[card.priority].drawer.step(card, subject)
      : { card: { ...card, drawn: card.wanted } };
  }

  async #subjectOf(card: CardRecord, easel: Easel) {
    if (card.kind === "item") return this.#itemOn(card, easel);
    if (card.kind === "digest")
      return this.#store.digests.find(card.id).then((digest) => digest && digestSubject(digest));
    return this.#store.starts.find(card.id).then((start) => start && sessionSubject(start));
  }

  async #itemOn(card: CardRecord, easel: Easel) {
    if (!easel.situation || easel.situation.card.wanted < card.wanted) {
      easel.situation = await this.#store.situations.ofItem(card.id);
    }
    if (easel.situation?.deliveries.some(({ state }) => state.attempt && state.failures === 0)) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, HANDOFF_GRACE_MS);
        easel.onNewer = () => resolve(clearTimeout(timer));
      });
    }
    return easel.situation && itemSubject(easel.situation);
  }

  /** The card reads as failed before the agent hears so, and the lease is kept until it has. */
  async #tellAgent(card: CardRecord) {
    if (!(await this.#store.cards.report({ card, keep: true }))) return;
    const itemIds = card.kind === "digest" ? await this.#store.digests.notToldOfFailure(card.id) : [card.id];
    const error = card.error ?? "refused";
    await Promise.all(
      itemIds.map((id) => this.#ledger.onItem(id, (draft) => reportCardFailure(draft, error))),
    );
  }
}
