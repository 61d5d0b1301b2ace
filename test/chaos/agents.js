import { setTimeout as sleep } from "node:timers/promises";
import { Agent, request } from "undici";

const RETRY_MS = 400;

/** Calls any server that is up, and tries again after a 503 or a broken connection, until the run is over. */
export function callerOf({ fleet, history, signal }) {
  // A wait takes a connection of its own. Other calls share a few, as an agent's would.
  const [forWaits, forCalls] = [new Agent(), new Agent({ connections: 32 })];
  signal.addEventListener("abort", () => void Promise.all([forWaits.destroy(), forCalls.destroy()]));
  let turn = 0;

  async function attempt(token, method, path, body, headers) {
    const { listening } = fleet;
    if (listening.length === 0) return undefined;
    const response = await request(listening[turn++ % listening.length].url + path, {
      dispatcher: path.includes("wait=") ? forWaits : forCalls,
      method,
      body: JSON.stringify(body),
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", ...headers },
    });
    return { status: response.statusCode, body: await response.body.json() };
  }

  return (token) => async (method, path, body, headers) => {
    for (;;) {
      signal.throwIfAborted();
      const answer = await attempt(token, method, path, body, headers).catch(() => undefined);
      if (answer?.status < 500) return answer;
      if (answer && answer.status !== 503) history.surprises.push(`${method} ${path} gave ${answer.status}`);
      await sleep(RETRY_MS);
    }
  };
}

const answerOf = (answer) => ({ reply: answer?.reply, note: answer?.note, by: answer?.by[0]?.id });

/** Notes the outcome, if any, in an item that an agent was given. */
export function sawItem(item, { revision, status, answer }, route) {
  if (status !== "open") item.record("sightings", { revision, status, ...answerOf(answer), route });
}

export function sawDelivery(history, { id: deliveryId, type, data }, route) {
  const item = history.items.get(data.item.key);
  const status = type.replace("item.", "");
  if (status === "commented") item.record("comments", { by: data.comment.by.id, deliveryId });
  else if (status === "failed") history.surprises.push(`${item.key}: its card failed: ${data.error}`);
  else
    item.record("sightings", {
      revision: data.item.revision,
      status,
      ...answerOf(data.answer),
      route,
      deliveryId,
    });
}

/** Takes and acknowledges one batch of mail. Says whether there was any. */
export async function readMailbox(history, call, wait) {
  const { body } = await call("GET", `/v1/deliveries?session=*&wait=${wait}`);
  for (const delivery of body.deliveries) sawDelivery(history, delivery, "mailbox");
  await Promise.all(body.deliveries.map(({ id }) => call("POST", `/v1/deliveries/${id}/ack`, {})));
  return body.deliveries.length > 0;
}

export async function post(item, revision, fields) {
  const { key, inbox, type } = item;
  const { status, body } = await item.call(
    "POST",
    "/v1/items",
    { key, inbox, session: item.session, title: `${key} r${revision}?`, response: { type }, ...fields },
    { "idempotency-key": `${key} ${revision}` },
  );
  if (status >= 300) throw new Error(`a post gave ${status}: ${body.detail}`);
  item.id = body.id;
  item.record("posts", { revision, postedRevision: body.postedRevision });
  sawItem(item, body, "post");
}

export async function close(item) {
  const { status, body } = await item.call("POST", `/v1/items/${item.id}/close`, { reason: "Not needed." });
  if (status === 200) sawItem(item, body, "close");
  else if (status !== 409) throw new Error(`a close gave ${status}: ${body.detail}`);
}

/** Waits on the item itself until it settles. */
export async function waitOn(item) {
  for (;;) {
    const { status, body } = await item.call("GET", `/v1/items/${item.id}?wait=55`);
    if (status !== 200) throw new Error(`a wait gave ${status}: ${body.detail}`);
    if (body.status !== "open") return sawItem(item, body, "wait");
  }
}
