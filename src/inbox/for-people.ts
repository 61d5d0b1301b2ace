import type { Logger } from "pino";
import type { InboxRecord, ItemSituation } from "../store/records.ts";
import { TOPIC } from "../store/signals.ts";
import type { Store } from "../store/store.ts";
import type { Answering, Via } from "../wire/item.ts";
import { Refusal } from "../wire/refusals.ts";
import { answer, recordRefusal } from "./answer.ts";
import { type Actor, type Directory, findActor, inTime, PATIENT_MS, UNIDENTIFIED } from "./directory.ts";
import type { Draft } from "./draft.ts";
import { namedFor } from "./eligibility.ts";
import { newToken, sha256 } from "./ids.ts";
import type { Ledger } from "./ledger.ts";
import { NO_SUCH_INBOX, NO_SUCH_ITEM } from "./not-found.ts";
import { overviewFor } from "./overview.ts";
import { showToPerson } from "./reveal.ts";
import { undo } from "./undo.ts";

const KEY_REUSED = new Refusal(
  "idempotency_conflict",
  "clientKey: was used for another answer. Use a new one.",
);

/** What a person can do, by any route. */
export class PeopleService {
  readonly #store: Store;
  readonly #ledger: Ledger;
  readonly #directory: Directory;
  readonly #log: Logger;

  constructor(store: Store, ledger: Ledger, directory: Directory, log: Logger) {
    this.#store = store;
    this.#ledger = ledger;
    this.#directory = directory;
    this.#log = log;
  }

  async actorFor(userId: string, { inbox, item }: ItemSituation, withinMs?: number) {
    return (
      (await inTime(findActor(this.#directory, userId, namedFor(inbox.rules, item)), withinMs)) ??
      UNIDENTIFIED
    );
  }

  /** Asks Slack who the person is, and only then runs the transition: no commit waits on the network. */
  async act<Result>(
    userId: string,
    known: ItemSituation,
    via: Via,
    transition: (draft: Draft<ItemSituation>, actor: Actor) => Result,
    { receipt, withinMs }: { receipt?: string; withinMs?: number } = {},
  ) {
    const { id } = known.item;
    const actor = await this.actorFor(userId, known, withinMs);
    if (actor instanceof Refusal)
      return { result: await this.refuse(userId, known, via, actor), situation: known };

    const load = () => this.#store.situations.ofItem(id, receipt === undefined ? undefined : [receipt]);
    const byPerson = (draft: Draft<ItemSituation>) => {
      draft.byPerson = true;
      return transition(draft, actor);
    };
    const done = (await this.#ledger.transact(id, load, byPerson, known)) ?? {
      result: NO_SUCH_ITEM,
      situation: known,
    };
    if (done.result instanceof Refusal)
      this.#log.info({ itemId: id, userId, code: done.result.code }, "refused a person");
    return done;
  }

  /** Whether the person is in the conversation of this item: the inbox's, and the one that its card went to. */
  async canSee(userId: string, { inbox, card }: ItemSituation) {
    const conversations = new Set([inbox.rules.channel, card.shown?.target ?? inbox.rules.channel]);
    const isIn = await Promise.all([...conversations].map((each) => this.#directory.isIn(each, userId)));
    return isIn.every(Boolean);
  }

  /** For an item that the person reached by some other way than its card. */
  async refuseUnseen(userId: string, situation: ItemSituation, via: Via, withinMs?: number) {
    // Who they are is needed next, and one wait must do for both look-ups.
    const [sees, actor] = await Promise.all([
      inTime(this.canSee(userId, situation), withinMs),
      this.actorFor(userId, situation, withinMs),
    ]);
    if (sees && !(actor instanceof Refusal)) return undefined;
    return this.refuse(userId, situation, via, sees === false ? NO_SUCH_ITEM : UNIDENTIFIED);
  }

  /** Records a refusal that was made before any transition could be. */
  async refuse(userId: string, known: ItemSituation, via: Via, refusal: Refusal) {
    await this.#ledger.onItem(
      known.item.id,
      (draft) => recordRefusal(draft, { id: userId }, via, refusal),
      known,
    );
    this.#log.info({ itemId: known.item.id, userId, code: refusal.code }, "refused a person");
    return refusal;
  }

  async answerByToken(userId: string, itemId: string, { revision, clientKey, ...reply }: Answering) {
    const receipt = `answer ${itemId} ${userId} ${sha256(clientKey)}`;
    const bodyHash = sha256(JSON.stringify([revision, reply]));
    const known = await this.#findSeen(userId, itemId, [receipt]);
    if (known instanceof Refusal) return known;
    const { result, situation } = await this.act(
      userId,
      known,
      "token",
      (draft, actor) => {
        // A late repeat must not bring back an answer that was undone since.
        const earlier = draft.read.receipts[receipt] as { bodyHash: string } | undefined;
        if (earlier && earlier.bodyHash !== bodyHash) return KEY_REUSED;
        if (earlier) {
          const { state } = draft.item;
          return state.revision === revision && state.votes.some((vote) => vote.by.id === userId);
        }
        const taken = answer(draft, { actor, via: "token", saw: { revision }, reply });
        if (!(taken instanceof Refusal)) draft.receipts[receipt] = { bodyHash };
        else if (taken.code !== "question_changed" && taken.code !== "already_settled") return taken;
        return !(taken instanceof Refusal);
      },
      { receipt, withinMs: PATIENT_MS },
    );
    return result instanceof Refusal ? result : { item: showToPerson(situation), taken: result };
  }

  /** A refusal here is not recorded, since nobody has tried to answer. */
  async readByToken(userId: string, itemId: string) {
    const situation = await this.#store.situations.ofItem(itemId);
    if (!situation) return NO_SUCH_ITEM;
    const sees = await inTime(this.canSee(userId, situation), PATIENT_MS);
    return sees === undefined ? UNIDENTIFIED : sees ? showToPerson(situation) : NO_SUCH_ITEM;
  }

  async undoByToken(userId: string, itemId: string) {
    const known = await this.#findSeen(userId, itemId);
    if (known instanceof Refusal) return known;
    const done = await this.act(
      userId,
      known,
      "token",
      (draft, actor) => undo(draft, { actor, via: "token" }),
      {
        withinMs: PATIENT_MS,
      },
    );
    return done.result ?? showToPerson(done.situation);
  }

  async findInbox(userId: string, name: string) {
    const inbox = await this.#store.inboxes.find(name);
    if (!inbox) return NO_SUCH_INBOX;
    const isIn = await inTime(this.#directory.isIn(inbox.rules.channel, userId), PATIENT_MS);
    return isIn === undefined ? UNIDENTIFIED : isIn ? inbox : NO_SUCH_INBOX;
  }

  /** Those of the items that the person can see. */
  async readAll(userId: string, ids: string[]) {
    const seen = await Promise.all(
      ids.map(async (id) => {
        const situation = await this.#store.situations.ofItem(id);
        return situation && (await this.canSee(userId, situation)) ? [situation] : [];
      }),
    );
    return seen.flat();
  }

  /** What waits for a person, and what was settled lately, in those inboxes whose conversation they are in. */
  overview(userId: string, among?: (inbox: InboxRecord) => boolean) {
    return overviewFor(this.#store, this.#directory, userId, among);
  }

  /** Replaces any token that the person had. */
  async issueToken(userId: string) {
    const token = newToken("person");
    await this.#store.people.issue(userId, sha256(token));
    this.#store.signals.emit([TOPIC.access]);
    return token;
  }

  async revokeToken(userId: string) {
    const had = await this.#store.people.revoke(userId);
    this.#store.signals.emit([TOPIC.access]);
    return had;
  }

  async #findSeen(userId: string, itemId: string, receipts?: string[]) {
    const situation = await this.#store.situations.ofItem(itemId, receipts);
    if (!situation) return NO_SUCH_ITEM;
    return (await this.refuseUnseen(userId, situation, "token", PATIENT_MS)) ?? situation;
  }
}
