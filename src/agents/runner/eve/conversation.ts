import { EventEmitter, once } from "node:events";
import { paceWaits } from "../../../client/api.ts";
import { type Conversation, Gone, type Host, type Message } from "../runtime.ts";
import { type Fact, isMilestone } from "./facts.ts";
import { eveHttp, type EveOptions, Rejected } from "./http.ts";
import { answering, type Call, cardFor, type Interaction } from "./interactions.ts";

export interface EveState {
  id: string;
  /** The stream's line after the last finished turn. Reading on from there rebuilds all the rest. */
  cursor: number;
  /** eve's receipts for the messages that it has yet to finish with, and for the latest that it has. */
  pending: string[];
  settled: string[];
  /** The latest prompts that were answered from Slack. The cards of all others are taken back. */
  answered: string[];
}

const SETTLED_KEPT = 100;
const NOT_NEEDED = "The agent no longer needs this.";

/** Follows one eve session's stream. The session itself lives in eve, and goes on without it. */
export class EveConversation implements Conversation {
  readonly #host: Host<EveState>;
  readonly #eve: ReturnType<typeof eveHttp>;
  readonly #closed = new AbortController();
  readonly #events = new EventEmitter();
  readonly #parts = new Map<string, unknown>();
  readonly #calls = new Map<string, Call>();
  readonly #open = new Map<string, Interaction & { isAsked?: true }>();
  readonly #caughtUp: Promise<unknown>;
  #posting: Promise<unknown> = Promise.resolve();
  #line: number;
  #turnId?: string;

  constructor(options: EveOptions, host: Host<EveState>) {
    this.#host = host;
    this.#eve = eveHttp(options, host.session);
    this.#line = host.state.cursor ?? 0;
    this.#caughtUp = host.wasWorking ? this.#catchUp() : Promise.resolve();
    if (host.state.id) this.#caughtUp.then(() => this.#follow()).catch(host.lost);
  }

  async deliver(message: Message) {
    const { signal } = this.#closed;
    await this.#caughtUp;
    // eve would take the message for the answer to a question, or withdraw an approval for it.
    while (this.#open.size > 0) await once(this.#events, "settled", { signal });
    signal.throwIfAborted();
    try {
      return await (this.#posting = this.#post(message));
    } catch (error) {
      if (error instanceof Rejected) return { refused: error.message };
      throw error;
    }
  }

  async close() {
    this.#closed.abort();
    // A session that is just being created can be ended only once its id is known.
    await this.#posting.catch(() => undefined);
  }

  async #post({ id, text, isFirst }: Message) {
    const { state, briefing, lost } = this.#host;
    if (isFirst && state.id) return;
    if (!isFirst && !state.id) throw new Gone("The runner no longer knows which eve session this was.");
    const parts = [text, briefing].map((part) => ({ type: "text", text: part }));
    const { sessionId, deliveryId } = await this.#eve.call<{ sessionId: string; deliveryId?: string }>(
      isFirst ? "session" : this.#path,
      isFirst ? { message: parts, operationId: id } : { message: text, idempotencyKey: id },
    );
    if (isFirst) state.id = sessionId;
    // A repeat gets the first receipt, whose end may have been read already. A repeated start may get none.
    if (deliveryId && !state.settled?.includes(deliveryId))
      state.pending = [...(state.pending ?? []), deliveryId];
    this.#save(isFirst);
    if (isFirst) this.#follow().catch(lost);
  }

  get #path() {
    return `session/${encodeURIComponent(this.#host.state.id ?? "")}`;
  }

  get #isMidTurn() {
    return this.#turnId !== undefined || this.#open.size > 0;
  }

  #save(hasJustStarted = false) {
    const working = hasJustStarted || this.#isMidTurn || Boolean(this.#host.state.pending?.length);
    this.#host.save({ working });
  }

  /** Asks nothing until it knows which prompts are still open. */
  async #catchUp() {
    const { prompts } = this.#host;
    await this.#read(false);
    for (const id of prompts.ids) if (!this.#open.has(id)) void prompts.withdraw(id, NOT_NEEDED);
    this.#askOpen();
    this.#save(this.#line === 0);
  }

  async #follow() {
    for (;;) {
      const asked = performance.now();
      await this.#read(true);
      await paceWaits(asked, this.#closed.signal);
    }
  }

  async #read(follow: boolean) {
    const { signal } = this.#closed;
    const path = `${this.#path}/stream?startIndex=${this.#line}${follow ? "" : "&follow=false"}`;
    for await (const text of this.#eve.stream(path, signal)) {
      const { $eve, facts = [] } = JSON.parse(text) as { $eve?: string; facts?: Fact[] };
      if ($eve === "stream.ended") throw new Gone("eve has ended this session.");
      if ($eve) continue;
      for (const fact of facts) await this.#on(fact);
      signal.throwIfAborted();
      this.#line++;
      if (!facts.some(isMilestone)) continue;
      if (!this.#isMidTurn) this.#host.state.cursor = this.#line;
      if (!follow) continue;
      this.#askOpen();
      this.#save();
    }
  }

  async #on({ type, data }: Fact) {
    const { state, prompts } = this.#host;
    switch (type) {
      case "turn.started":
        this.#turnId = data.turnId;
        break;
      case "content.completed":
        this.#parts.set(data.partId, data.value);
        break;
      case "call.requested":
        this.#calls.set(data.callId, { name: data.capability.name, input: data.input });
        break;
      case "interaction.opened": {
        const call = data.origin?.call ?? this.#calls.get(data.subject.callId ?? "");
        this.#open.set(data.interactionId, { request: data.request, call });
        break;
      }
      case "interaction.settled":
        this.#open.delete(data.interactionId);
        this.#events.emit("settled");
        if (!prompts.ids.includes(data.interactionId)) break;
        if (state.answered?.includes(data.interactionId)) prompts.settle(data.interactionId);
        else void prompts.withdraw(data.interactionId, NOT_NEEDED);
        break;
      case "delivery.settled":
        state.pending = state.pending?.filter((each) => each !== data.deliveryId);
        state.settled = [...(state.settled ?? []), data.deliveryId].slice(-SETTLED_KEPT);
        break;
      case "turn.settled":
        await this.#onTurnOver(data);
        break;
      case "session.ended":
        throw new Gone(`eve has ended this session. ${data.error?.message ?? ""}`.trim());
    }
  }

  async #onTurnOver({ turnId, reply = [], error }: Fact["data"]) {
    const texts = reply.map((partId) => this.#parts.get(partId)).filter((part) => typeof part === "string");
    await this.#host.say(error ? `The turn failed: ${error.message}` : texts.join("\n\n"), turnId);
    this.#turnId = undefined;
    this.#parts.clear();
    this.#calls.clear();
  }

  #askOpen() {
    for (const [id, interaction] of this.#open) {
      if (!interaction.isAsked) this.#ask(id, interaction).catch(this.#host.lost);
      interaction.isAsked = true;
    }
  }

  async #ask(interactionId: string, interaction: Interaction) {
    const { state, prompts, say } = this.#host;
    const turnId = this.#turnId;
    // A sign-in's link is a credential, and the thread is read by the whole channel.
    const answers =
      interaction.request.kind === "sign-in"
        ? { unanswered: "It needs a sign-in, which cannot be done from Slack." }
        : await prompts.ask(interactionId, [cardFor(interaction)]);
    if (!answers) return;
    const body = Array.isArray(answers) && answers[0] && answering(interactionId, interaction, answers[0]);
    if (body) {
      state.answered = [...(state.answered ?? []), interactionId].slice(-SETTLED_KEPT);
      this.#save();

      await this.#eve.call(this.#path, body);
      return;
    }
    const why = "unanswered" in answers ? answers.unanswered : "Only one of the options will do.";
    await say(`The agent has stopped waiting. ${why} Reply here to carry on.`, interactionId);
    await this.#eve.call(`${this.#path}/cancel`, { turnId });
  }
}
