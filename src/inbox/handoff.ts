import type { DeliveryRecord } from "../store/records.ts";
import type { Delivery } from "../wire/delivery.ts";
import { DEFAULT_RULES } from "../wire/inbox.ts";
import type { Draft } from "./draft.ts";
import { nonce } from "./ids.ts";
import { announceReopening, expireIfOverdue, startRound, withdrawOutcome } from "./outcomes.ts";
import { endSession } from "./sessions.ts";
import { isExposed } from "./standing.ts";

// A delivery's way to the agent, by mailbox or by webhook. Exposure commits before anything leaves.

export const WEBHOOK_TIMEOUT_MS = 15_000;
const ATTEMPT_LEASE_MS = 25_000;
const RETRY_DELAYS_MS = [1000, 5000, 30_000, 120_000, 600_000];
const HOUR_MS = 3_600_000;

/** Once it may have been seen, a body never changes. Until then it can still say that it is out of date. */
function bodyToSend(draft: Draft, { state }: DeliveryRecord): Delivery {
  const { body } = state;
  const revision = draft.item?.state.revision ?? 0;
  if (state.exposed || state.attempt || body.data.superseded) return body;
  if (!("item" in body.data) || body.data.item.revision >= revision) return body;
  const text = `Superseded: you have revised this ask since, and this does not apply to the new revision. ${body.data.text}`;
  // Spreading hides from the compiler that `type` and `data` still belong together.
  return { ...body, data: { ...body.data, superseded: true, text } } as Delivery;
}

/** Reading never acknowledges. Undefined if the delivery has been withdrawn or settled meanwhile. */
export function takeFromMailbox(draft: Draft, id: string) {
  const delivery = draft.deliveries.get(id);
  if (!delivery?.state.inMailbox) return undefined;
  const body = bodyToSend(draft, delivery);
  if (!delivery.state.exposed) {
    draft.updateDelivery(delivery, { body, exposed: true });
    draft.audit("delivery.read", { delivery: id });
  }
  return body;
}

export function acknowledge(draft: Draft, id: string, route: "mailbox" | "webhook" | "read") {
  const delivery = draft.deliveries.get(id);
  if (!delivery || delivery.state.acknowledged) return;
  draft.updateDelivery(
    delivery,
    { acknowledged: true, exposed: true, inMailbox: false, attempt: undefined },
    null,
  );
  draft.audit("delivery.acknowledged", { delivery: id, route });
}

export interface Attempt {
  lease: string;
  url: string;
  secrets: string[];
  body: Delivery;
}

/** Undefined if there is nothing to send just now. */
export function beginAttempt(draft: Draft, id: string): Attempt | undefined {
  const delivery = draft.deliveries.get(id);
  if (!delivery || delivery.dueAt === null || delivery.dueAt > draft.now) return undefined;
  const { state } = delivery;
  // A lease that ran out: its sender died, and nobody knows what it sent.
  const exposed = state.exposed || state.attempt !== undefined || undefined;
  const url = draft.webhookFor(state.body);
  if (!url) {
    const parked = { exposed, attempt: undefined, failures: 0, retryUntil: undefined, error: undefined };
    draft.updateDelivery(delivery, parked, null);
    return undefined;
  }
  const { retrySeconds } = draft.read.inbox?.rules ?? DEFAULT_RULES;
  const attempt = {
    lease: nonce(),
    url,
    secrets: draft.read.agent.webhookSecrets,
    body: bodyToSend(draft, delivery),
  };
  const retryUntil = state.retryUntil ?? draft.now + retrySeconds * 1000;
  draft.updateDelivery(
    delivery,
    { exposed, attempt: attempt.lease, body: attempt.body, retryUntil },
    draft.now + ATTEMPT_LEASE_MS,
  );
  return attempt;
}

export type AttemptResult =
  | { result: "acknowledged" }
  | { result: "session-gone" }
  /** `unsent` only with proof that no byte of the request left. A timeout is no such proof. */
  | { result: "unsent" | "unconfirmed"; error: string; retryAfterMs?: number };

export function endAttempt(draft: Draft, attempt: Attempt, ending: AttemptResult) {
  const { id } = attempt.body;
  const delivery = draft.deliveries.get(id);
  if (ending.result === "acknowledged") return acknowledge(draft, id, "webhook");
  if (delivery?.state.attempt !== attempt.lease) return;

  const exposed = delivery.state.exposed || ending.result !== "unsent" || undefined;
  if (ending.result === "session-gone") {
    if (attempt.body.type === "session.stop") return acknowledge(draft, id, "webhook");
    if (draft.webhookUrl === attempt.url) endSession(draft);
    const afresh = { exposed, attempt: undefined, failures: 0, retryUntil: undefined, error: undefined };
    draft.updateDelivery(delivery, afresh, draft.webhookFor(attempt.body) ? draft.now : null);
    return;
  }

  const { error } = ending;
  const { failures, retryUntil = draft.now } = delivery.state;
  const failed = { exposed, attempt: undefined, error, failures: failures + 1 };
  draft.audit("delivery.failed", { delivery: id, error, mayHaveArrived: ending.result !== "unsent" });
  if (draft.now < retryUntil) {
    const backoff = (RETRY_DELAYS_MS[failures] ?? HOUR_MS) * (0.9 + 0.2 * Math.random());
    const delay = Math.max(Math.round(backoff), Math.min(ending.retryAfterMs ?? 0, HOUR_MS));
    draft.updateDelivery(delivery, failed, Math.min(draft.now + delay, retryUntil));
  } else {
    giveUp(draft, draft.updateDelivery(delivery, { ...failed, gaveUp: true }, null), error);
  }
}

/** An answer that provably never left is undone. Any other stays, unconfirmed, in the mailbox. */
function giveUp(draft: Draft, delivery: DeliveryRecord, error: string) {
  draft.audit("delivery.given_up", { delivery: delivery.id });
  if (!draft.hasItem()) return;
  const { state } = draft.item;
  if (state.deliveryId !== delivery.id || state.outcome?.status !== "answered") return;
  if (isExposed(state, delivery)) return;

  const people = state.outcome.by.slice(0, 10).map((person) => person.id);
  withdrawOutcome(draft);
  startRound(draft);
  draft.update({ votes: [], reopened: { cause: "undeliverable", error } });
  draft.audit("answer.undone", { cause: "undeliverable" });
  expireIfOverdue(draft);
  const next = draft.item.state.outcome ? "It has expired since." : "This is open again.";
  announceReopening(draft, `The agent could not be reached, so it never got the answer. ${next}`, people);
}
