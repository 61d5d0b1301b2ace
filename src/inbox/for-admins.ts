import type { AgentRow } from "../store/agents.ts";
import type { Note } from "../store/records.ts";
import { TOPIC } from "../store/signals.ts";
import type { Store } from "../store/store.ts";
import type { Agent, AgentPatch, NewAgent } from "../wire/agent.ts";
import { DEFAULT_INBOX } from "../wire/bounds.ts";
import { DEFAULT_RULES, type InboxPatch, type InboxSettings, inboxSettings } from "../wire/inbox.ts";
import { parseRequest } from "../wire/problem.ts";
import { Refusal, refuseFields } from "../wire/refusals.ts";
import { isUserId } from "../wire/text.ts";
import { FAREWELLS } from "./farewells.ts";
import { refuseCredentialIn } from "./for-starters.ts";
import { newId, newToken, newWebhookSecret, sha256 } from "./ids.ts";
import type { Crew } from "./ledger.ts";

export const noSuch = (kind: "inbox" | "agent", name: string) =>
  new Refusal("not_found", `There is no ${kind} named "${name}".`);

export const agentOf = ({ name, owner, inboxes, webhookUrl }: AgentRow): Agent => ({
  name,
  owner: owner ?? undefined,
  inboxes,
  webhookUrl: webhookUrl ?? undefined,
});

function newSecrets() {
  const token = newToken("agent");
  const webhookSecret = newWebhookSecret();
  return { shown: { token, webhookSecret }, stored: { tokenHash: sha256(token), webhookSecret } };
}

const MAX_ANNOUNCED = 20;

/** What the channel is told when it becomes easier to answer or start there, so that it is not done on the quiet. */
function describeLoosening(before: InboxSettings, after: InboxSettings) {
  const people: string[] = [];
  const newcomers = (rule: "responders" | "starters", may: string) => {
    const added = after[rule]?.filter((id) => !before[rule]?.includes(id)) ?? [];
    const named = added.slice(0, MAX_ANNOUNCED);
    people.push(...named);
    return (
      added.length > 0 &&
      `${named.join(", ")}${added.length > named.length ? " and others" : ""} may now ${may}`
    );
  };
  const quorum = after.quorum ?? DEFAULT_RULES.quorum;
  const changes = [
    before.responders && !after.responders && "every full member may now answer",
    newcomers("responders", "answer"),
    newcomers("starters", "start agents"),
    quorum < (before.quorum ?? DEFAULT_RULES.quorum) && `an approval now takes ${quorum}`,
  ].filter(Boolean);
  return changes.length > 0 ? { text: changes.join("; "), people } : undefined;
}

function announcementsOf(name: string, before: InboxSettings, after: InboxSettings) {
  const notes: Note[] = [];
  // Whoever watched this inbox is in its old conversation, and from now on will not see what is answered.
  if (before.channel !== after.channel) {
    notes.push({
      kind: "direct",
      to: before.channel,
      text: `An Askwire admin moved the inbox "${name}" away from here.`,
    });
  }
  const loosened = describeLoosening(before, after);
  const intro = `An Askwire admin changed the rules of the inbox "${name}"`;
  if (loosened) notes.push({ kind: "line", text: `${intro}: ${loosened.text}.`, people: loosened.people });
  return notes.map((note) => ({ cardId: newId("crd"), note }));
}

function refuseUnsatisfiable({ channel, responders, quorum = 1 }: InboxSettings) {
  const people = isUserId(channel) ? 1 : responders?.every(isUserId) ? new Set(responders).size : Infinity;
  if (quorum <= people) return undefined;
  return refuseFields("unsatisfiable_rules", [
    { path: "quorum", message: `is ${quorum}, but only ${people} could answer here` },
  ]);
}

/** Inboxes and agents. Nothing here can answer an item. */
export class AdminService {
  readonly #store: Store;
  readonly #crew: () => Crew;

  constructor(store: Store, crew: () => Crew) {
    this.#store = store;
    this.#crew = crew;
  }

  putInbox(name: string, settings: InboxSettings) {
    return this.#saveInbox(name, () => settings);
  }

  patchInbox(name: string, patch: InboxPatch) {
    return this.#saveInbox(name, (before) => {
      if (!before) return noSuch("inbox", name);
      const kept = Object.entries({ ...before, ...patch }).filter(([, value]) => value !== null);
      return parseRequest(inboxSettings, Object.fromEntries(kept));
    });
  }

  async ensureDefaultInbox(channel: string) {
    if (await this.#store.inboxes.find(DEFAULT_INBOX)) return;
    await this.#saveInbox(DEFAULT_INBOX, (before) => before ?? { channel });
  }

  async deleteInbox(name: string) {
    const asking = await this.#store.inboxes.remove(name, FAREWELLS);
    if (!asking) return noSuch("inbox", name);
    this.#crew().painter.retire(asking, `An Askwire admin deleted the inbox "${name}", so this is closed.`);
    this.#announce();
    return undefined;
  }

  async createAgent({ name, owner, inboxes = [DEFAULT_INBOX], webhookUrl }: NewAgent) {
    const unknown = await this.#refuseUnknownInbox(inboxes);
    if (unknown) return unknown;
    const { shown, stored } = newSecrets();
    const agent = { name, owner: owner ?? null, inboxes, webhookUrl: webhookUrl ?? null };
    if (await this.#store.agents.create(agent, stored)) return { name, ...shown };
    return new Refusal(
      "already_exists",
      `There is already an agent named "${name}". Rotate it for a new token.`,
    );
  }

  async patchAgent(name: string, patch: AgentPatch) {
    const unknown = await this.#refuseUnknownInbox(patch.inboxes ?? []);
    return (
      unknown ??
      this.#afterAgentChange(name, await this.#store.agents.update(name, patch, FAREWELLS), agentOf)
    );
  }

  async rotateAgent(name: string, overlapSeconds = 3600) {
    const { shown, stored } = newSecrets();
    const agent = await this.#store.agents.rotate(name, stored, overlapSeconds * 1000);
    return this.#afterAgentChange(name, agent, () => ({ name, ...shown }));
  }

  async deleteAgent(name: string) {
    return this.#afterAgentChange(name, await this.#store.agents.remove(name), () => undefined);
  }

  #afterAgentChange<Result>(name: string, agent: AgentRow | undefined, result: (agent: AgentRow) => Result) {
    if (!agent) return noSuch("agent", name);
    this.#announce();
    return result(agent);
  }

  /** Every parked wait looks again, and so do the workers. */
  #announce() {
    const { courier, painter } = this.#crew();
    this.#store.signals.emit([TOPIC.access]);
    courier.wakeIn(0);
    painter.notice();
  }

  async #saveInbox(name: string, change: (before?: InboxSettings) => InboxSettings | Refusal) {
    const saved = await this.#store.inboxes.save(name, (before) => {
      const settings = change(before);
      if (settings instanceof Refusal) return settings;
      const announcements = before ? announcementsOf(name, before, settings) : [];
      return (
        refuseUnsatisfiable(settings) ??
        refuseCredentialIn("plan", settings.plan) ??
        refuseCredentialIn("repository", settings.repository) ?? { settings, announcements }
      );
    });
    if (saved instanceof Refusal) return saved;
    await this.#store.cards.retryFailed();
    this.#crew().painter.notice();
    this.#store.signals.emit([TOPIC.access]);
    return saved;
  }

  async #refuseUnknownInbox(names: string[]) {
    const inboxes = await this.#store.inboxes.list();
    const unknown = names.find((name) => !inboxes.some((inbox) => inbox.name === name));
    if (unknown === undefined) return undefined;
    const message = `there is no inbox named "${unknown}". Create it first: askwire inbox set ${unknown} --channel C…`;
    return refuseFields("invalid_request", [{ path: "inboxes", message }]);
  }
}
