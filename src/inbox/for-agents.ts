import { maskCredentials } from "../secrets/mask.ts";
import type { AgentRow } from "../store/agents.ts";
import { clockOf, type ItemSituation } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { MAX } from "../wire/bounds.ts";
import { Refusal } from "../wire/refusals.ts";
import type { SessionUpdate } from "../wire/session.ts";
import type { Allowances } from "./allowances.ts";
import { close, commentAsAgent } from "./conversation.ts";
import { Draft } from "./draft.ts";
import { acknowledge, takeFromMailbox } from "./handoff.ts";
import { newId, sha256 } from "./ids.ts";
import type { Ledger } from "./ledger.ts";
import { NO_SUCH_DELIVERY, NO_SUCH_ITEM, NO_SUCH_SESSION, REVOKED } from "./not-found.ts";
import { reveal } from "./reveal.ts";
import { endSession, refuseStopped, sessionOf, touchSession } from "./sessions.ts";
import { readsOpen } from "./standing.ts";
import { claim, tellThread } from "./starts.ts";

const IMAGE_SIGNATURES = {
  "image/png": ["\x89PNG\r\n\x1a\n"],
  "image/jpeg": ["\xff\xd8\xff"],
  "image/gif": ["GIF87a", "GIF89a"],
};

const masked = (text: string) => maskCredentials(text).text;

/** What an agent can do besides posting. It reaches only its own items, sessions and deliveries, and can answer none. */
export class AgentService {
  readonly #store: Store;
  readonly #ledger: Ledger;
  readonly #allowances: Allowances;

  constructor(store: Store, ledger: Ledger, allowances: Allowances) {
    this.#allowances = allowances;
    this.#store = store;
    this.#ledger = ledger;
  }

  /** With `revision`, only that revision's outcome counts as collected: a waiter ignores any other. */
  read(agent: AgentRow, id: string, revision?: number, known?: ItemSituation) {
    return this.#onOwnItem(
      agent,
      id,
      (draft) =>
        reveal(draft, {
          settleMailbox: (revision ?? draft.item.state.revision) === draft.item.state.revision,
        }),
      known,
    );
  }

  /** A list leaves the mailbox alone: whoever lists a session's items need not be the one who awaits them. */
  async readAll(agent: AgentRow, ids: string[]) {
    const items = await Promise.all(ids.map((id) => this.#onOwnItem(agent, id, (draft) => reveal(draft))));
    return items.filter((item) => !(item instanceof Refusal)) as Exclude<(typeof items)[number], Refusal>[];
  }

  /** One that has settled since it was listed is left out. Showing the rest changes nothing, so nothing is committed. */
  async readOpen(ids: string[]) {
    const situations = await Promise.all(ids.map((id) => this.#store.situations.ofItem(id)));
    return situations.flatMap((read) =>
      read && readsOpen(read.item.state) ? reveal(new Draft(read, clockOf(read))) : [],
    );
  }

  close(agent: AgentRow, id: string, { reason, revision }: { reason: string; revision?: number }) {
    const text = masked(reason);
    return this.#onOwnItem(agent, id, (draft) => close(draft, text, revision));
  }

  /** The item is read only in its turn: a crowd of comments would otherwise each hold a copy of all the others. */
  comment(agent: AgentRow, id: string, comment: string) {
    const text = masked(comment);
    return this.#onOwnItem(
      agent,
      id,
      (draft) => this.#allowances.refusePost(draft.read) ?? commentAsAgent(draft, text),
    );
  }

  async upload(agent: AgentRow, bytes: Buffer) {
    const start = bytes.toString("latin1", 0, 8);
    const mediaType = Object.entries(IMAGE_SIGNATURES).find(([, each]) =>
      each.some((signature) => start.startsWith(signature)),
    )?.[0];
    if (!mediaType)
      return new Refusal("invalid_request", "The body must be the bytes of a PNG, JPEG or GIF image.");
    const tooFast = this.#allowances.refuseUpload(agent.id);
    if (tooFast) return tooFast;
    const fileId = newId("fil");
    await this.#store.files.add(fileId, agent.id, mediaType, bytes);
    return { fileId };
  }

  async takeMail(refs: { id: string; itemId: string | null }[]) {
    const taken = await Promise.all(
      refs.map((ref) => this.#ledger.onDelivery(ref, (draft) => takeFromMailbox(draft, ref.id))),
    );
    return taken.flatMap((done) => done?.result ?? []);
  }

  async acknowledge(agent: AgentRow, id: string) {
    const done = await this.#ledger.onDelivery({ id }, (draft) =>
      draft.read.agent.id === agent.id ? acknowledge(draft, id, "mailbox") : NO_SUCH_DELIVERY,
    );
    return done ? (done.result ?? undefined) : NO_SUCH_DELIVERY;
  }

  async session(agent: AgentRow, name: string) {
    const settings = (await this.#store.situations.ofSession(agent.id, name))?.session.settings;
    return settings ? sessionOf(name, settings) : NO_SUCH_SESSION;
  }

  async updateSession(agent: AgentRow, name: string, { label, error, ...rest }: SessionUpdate) {
    const update = { ...rest, label: label && masked(label), error: error && masked(error) };
    return (
      this.#allowances.refuseSessionUpdate(agent.id) ??
      this.#onSession(
        agent,
        name,
        (draft) =>
          this.#allowances.refuseNewSession(draft.read) ??
          refuseStopped(draft) ??
          touchSession(draft, update),
      )
    );
  }

  endSession(agent: AgentRow, name: string) {
    return this.#onSession(agent, name, (draft) =>
      draft.session.settings ? endSession(draft) : NO_SUCH_SESSION,
    );
  }

  claimSession(agent: AgentRow, name: string, runner: string) {
    return this.#onSession(agent, name, (draft) => claim(draft, runner));
  }

  async tellThread(agent: AgentRow, name: string, message: string, idempotencyKey?: string) {
    const first = await this.#store.situations.ofSession(agent.id, name);
    if (!first?.session.settings) return NO_SUCH_SESSION;
    if (first.card && (await this.#store.cards.countNotes(first.card.id)) >= MAX.messagesWaiting) {
      const detail = `${MAX.messagesWaiting} of this session's messages are still waiting for Slack to take them.`;
      return new Refusal("rate_limited", detail, { retryAfterSeconds: 10 });
    }
    const text = masked(message);
    const receipt = idempotencyKey && `message ${agent.id} ${sha256(`${name} ${idempotencyKey}`)}`;
    return (
      this.#allowances.refusePost(first) ??
      this.#onSession(agent, name, (draft) => tellThread(draft, text, receipt), receipt)
    );
  }

  async #onSession<Result>(
    agent: AgentRow,
    name: string,
    transition: (draft: Draft) => Result,
    receipt?: string,
  ) {
    const load = () => this.#store.situations.ofSession(agent.id, name, receipt ? [receipt] : undefined);
    const done = await this.#ledger.transact(`${agent.id}/${name}`, load, transition);
    return done ? done.result : REVOKED;
  }

  async #onOwnItem<Result>(
    agent: AgentRow,
    id: string,
    transition: (draft: Draft<ItemSituation>) => Result,
    known?: ItemSituation,
  ) {
    const done = await this.#ledger.onItem(
      id,
      (draft) => {
        if (draft.read.agent.id !== agent.id) return NO_SUCH_ITEM;
        return draft.read.agent.deleted ? REVOKED : transition(draft);
      },
      known,
    );
    return done ? done.result : NO_SUCH_ITEM;
  }
}
