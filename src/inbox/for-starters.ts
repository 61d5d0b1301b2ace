import { findCredential } from "../secrets/mask.ts";
import type { AgentRow } from "../store/agents.ts";
import { hasEnded } from "../store/change.ts";
import type { InboxRecord, Situation } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { Refusal, refuseFields } from "../wire/refusals.ts";
import type { Plan, Starting } from "../wire/start.ts";
import { type Actor, type Directory, findActor, inTime, UNIDENTIFIED } from "./directory.ts";
import type { Draft } from "./draft.ts";
import { nonce, sha256 } from "./ids.ts";
import type { Ledger } from "./ledger.ts";
import { NO_SUCH_INBOX } from "./not-found.ts";
import { sessionOf } from "./sessions.ts";
import { refuseStarter, start } from "./starts.ts";

const NO_PLAN = refuseFields("invalid_request", [
  { path: "task", message: "is needed, because this inbox has no plan to start on" },
]);
const NOT_ON_PLAN = new Refusal(
  "forbidden",
  "Only a live session that was started on this inbox's plan may use it.",
);

/** A task or a plan is read by a model and shown in Slack, and masking would change what it says. */
export function refuseCredentialIn(path: string, text?: string | null) {
  const kind = text && findCredential(text);
  if (!kind) return undefined;
  const message = `holds ${kind}. Take it out, and name the variable or file in which the agent will find it`;
  return refuseFields("credential_refused", [{ path, message }]);
}

/** Starting and steering agents, and the plan that they may be started on. */
export class StartService {
  readonly #store: Store;
  readonly #ledger: Ledger;
  readonly #directory: Directory;

  constructor(store: Store, ledger: Ledger, directory: Directory) {
    this.#store = store;
    this.#ledger = ledger;
    this.#directory = directory;
  }

  async actorFor(userId: string, inboxes: InboxRecord[], withinMs?: number) {
    const named = inboxes.flatMap(({ rules }) => rules.starters ?? []);
    return (await inTime(findActor(this.#directory, userId, named), withinMs)) ?? UNIDENTIFIED;
  }

  async agentsOf({ name }: InboxRecord) {
    return (await this.#store.agents.list()).filter(({ inboxes }) => inboxes.includes(name));
  }

  async start(
    userId: string,
    inbox: InboxRecord,
    { agent: name, clientKey, task }: Starting,
    withinMs?: number,
  ) {
    const actor = await this.actorFor(userId, [inbox], withinMs);
    if (actor instanceof Refusal) return actor;
    const refusal = refuseStarter(actor, inbox.rules) ?? refuseCredentialIn("task", task);
    if (refusal) return refusal;
    const agents = await this.agentsOf(inbox);
    const agent = agents.find((each) => each.name === name);
    if (!agent) {
      const known = agents.map((each) => each.name).join(", ") || "none";
      return new Refusal("not_found", `agent: this inbox has no agent named "${name}". It has: ${known}.`);
    }
    // With a task the plan is not even read, so it cannot be sent or copied.
    const plan = task === undefined ? (await this.#store.starts.readPlan(inbox.id))?.text : undefined;
    const first = task === undefined ? plan && { plan } : { task };
    if (!first) return NO_PLAN;

    const session = `start-${nonce()}`;
    const receipt = `start ${inbox.id} ${userId} ${sha256(clientKey)}`;
    const load = () => this.#store.situations.ofKey(agent.id, session, "", { named: inbox.name }, [receipt]);
    const done = await this.#ledger.transact(receipt, load, (draft) =>
      start(draft, { actor, receipt, first }),
    );
    if (!done) return NO_SUCH_INBOX;
    if (done.result instanceof Refusal) return done.result;
    const created = done.result.session === session;
    const made = created
      ? done.situation
      : await this.#store.situations.ofSession(done.result.agentId, done.result.session);
    return { session: sessionOf(done.result.session, made?.session.settings ?? { state: "ended" }), created };
  }

  /** Runs a transition on a started session, as a person. Undefined if its inbox is gone. */
  async act<Result>(
    userId: string,
    load: () => Promise<Situation | undefined>,
    transition: (draft: Draft, actor: Actor) => Result,
    withinMs?: number,
  ) {
    const known = await load();
    if (!known?.inbox) return undefined;
    const actor = await this.actorFor(userId, [known.inbox], withinMs);
    if (actor instanceof Refusal) return actor;
    const subject = `${known.agent.id}/${known.session.name}`;
    return (await this.#ledger.transact(subject, load, (draft) => transition(draft, actor), known))?.result;
  }

  async readPlan(agent: AgentRow, session: string, inboxName: string): Promise<Plan | Refusal> {
    const inbox = await this.#inboxOnPlan(agent, session, inboxName);
    const plan = inbox && (await this.#store.starts.readPlan(inbox.id));
    return plan ? { text: plan.text ?? "", revision: plan.revision } : NOT_ON_PLAN;
  }

  async editPlan(agent: AgentRow, session: string, inboxName: string, edit: Plan) {
    const inbox = await this.#inboxOnPlan(agent, session, inboxName);
    if (!inbox) return NOT_ON_PLAN;
    const event = { type: "plan.edited", inbox: inbox.name, agent: agent.name, session };
    return (
      refuseCredentialIn("text", edit.text) ??
      (await this.#store.starts.writePlan(inbox.id, edit, event)) ??
      new Refusal(
        "revision_conflict",
        "revision: the plan has changed since. Read it again, and redo your edit.",
      )
    );
  }

  async #inboxOnPlan(agent: AgentRow, name: string, inboxName: string) {
    const situation = await this.#store.situations.ofSession(agent.id, name);
    if (situation?.session.settings?.start?.brief !== "plan" || hasEnded(situation.session)) return undefined;
    return situation.inbox?.name === inboxName && agent.inboxes.includes(inboxName)
      ? situation.inbox
      : undefined;
  }
}
