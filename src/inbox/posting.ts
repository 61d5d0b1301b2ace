import { screenPost } from "../secrets/screen.ts";
import type { AgentRow } from "../store/agents.ts";
import type { ItemSituation, Situation } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { DEFAULT_SESSION } from "../wire/bounds.ts";
import type { Post } from "../wire/post.ts";
import { Refusal, refuseFields } from "../wire/refusals.ts";
import type { Allowances } from "./allowances.ts";
import { findAudience } from "./audience.ts";
import type { Directory } from "./directory.ts";
import { guessFirst, WRONG_GUESS } from "./guesses.ts";
import { sha256 } from "./ids.ts";
import type { Ledger } from "./ledger.ts";
import { notGiven, REVOKED } from "./not-found.ts";
import { contentOf, hashOf, post, type PostCommand } from "./post.ts";

const eventReceiptOf = (inbox: string, eventId: string) => `event ${inbox} ${eventId}`;

/** Takes an agent's post as far as its transition: screened, within its rate, and with its audience looked up. */
export class PostService {
  readonly #store: Store;
  readonly #ledger: Ledger;
  readonly #directory: Directory;
  readonly #allowances: Allowances;

  constructor(store: Store, ledger: Ledger, directory: Directory, allowances: Allowances) {
    this.#store = store;
    this.#ledger = ledger;
    this.#directory = directory;
    this.#allowances = allowances;
  }

  async post(agent: AgentRow, raw: Post, idempotencyKey?: string) {
    const screened = screenPost(raw);
    if (screened instanceof Refusal) return screened;
    const missingFile = await this.#refuseMissingFile(agent, raw);
    if (missingFile) return missingFile;

    const { key, session = DEFAULT_SESSION, eventId } = raw;
    const idempotency =
      idempotencyKey === undefined
        ? undefined
        : { receipt: `post ${agent.id} ${sha256(idempotencyKey)}`, bodyHash: hashOf(raw) };
    // Which inbox the key lives in is known only after the read.
    const receipts = [
      ...(idempotency ? [idempotency.receipt] : []),
      ...(eventId ? agent.inboxes.map((inbox) => eventReceiptOf(inbox, eventId)) : []),
    ];
    const inbox = { named: raw.inbox, usual: agent.inboxes[0] };
    const load = () =>
      this.#store.situations.ofKey(agent.id, session, key, inbox, receipts.length > 0 ? receipts : undefined);
    const place = `${agent.id} ${inbox.named ?? ""} ${inbox.usual ?? ""} ${session}`;
    const { guesses } = this.#ledger;
    let countedIn: number | undefined;

    const result = await guessFirst(guesses.beforePost(place), load, async (first) => {
      if (!first || first.agent.deleted) return REVOKED;
      const tooMuch =
        (first.inbox?.id === countedIn ? undefined : this.#allowances.refusePost(first)) ??
        this.#allowances.refuseNewSession(first);
      if (tooMuch && first.isGuess) throw WRONG_GUESS;
      if (tooMuch) return tooMuch;
      countedIn = first.inbox?.id;
      const command: PostCommand = {
        ...screened,
        contentHash: hashOf(contentOf(raw)),
        audience: await this.#audienceOf(raw, first),
        idempotency,
        eventReceipt: eventId && first.inbox ? eventReceiptOf(first.inbox.name, eventId) : undefined,
      };
      const subject = first.item?.id ?? `${agent.id} ${key} ${session}`;
      const done = await this.#ledger.transact(subject, load, (draft) => post(draft, command), first);
      const posted = done?.result ?? REVOKED;
      // An item that another post made may live in another inbox than this place leads to.
      const isMadeHere = !(posted instanceof Refusal) && posted.created && posted.item.revision === 1;
      guesses.afterPost(place, isMadeHere ? (done?.situation as ItemSituation) : undefined);
      return posted;
    });
    const isFull = result instanceof Refusal && result.code === "too_many_open";
    return isFull ? this.#withOldest(result, agent, session) : result;
  }

  #audienceOf(raw: Post, { inbox, session, agent }: Situation) {
    if (!inbox) return notGiven(agent);
    return findAudience(this.#directory, raw, inbox.rules, session.settings?.start?.by.id ?? agent.owner);
  }

  async #withOldest(full: Refusal, agent: AgentRow, session: string) {
    const oldest = await this.#store.listings.oldestBlocking(agent.id, session);
    if (!oldest) return full;
    const fix = `The oldest is "${oldest.key}" (${oldest.id}): close it, or wait for an answer.`;
    return new Refusal(full.code, `${full.detail} ${fix}`);
  }

  async #refuseMissingFile(agent: AgentRow, { blocks = [] }: Post) {
    const ids = blocks.map((block) => (block.type === "image" ? block.fileId : undefined));
    const wanted = ids.filter((id) => id !== undefined);
    if (wanted.length === 0) return undefined;
    const found = await this.#store.files.find(agent.id, wanted);
    const missing = ids.findIndex((id) => id !== undefined && !found.some((file) => file.id === id));
    if (missing < 0) return undefined;
    const message = "is not a file that this agent uploaded with POST /v1/files";
    return refuseFields("invalid_request", [{ path: `blocks.${missing}.fileId`, message }]);
  }
}
