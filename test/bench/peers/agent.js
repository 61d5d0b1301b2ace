// The agent's side of both peers: its token, its asks, and its signed webhook.
import { createHash, createHmac, timingSafeEqual } from "node:crypto";

const { AGENT_TOKEN, WEBHOOK_URL, WEBHOOK_SECRET } = process.env;
const signingKey = Buffer.from(WEBHOOK_SECRET.slice("whsec_".length), "base64");
const hash = (text) => createHash("sha256").update(text).digest();
const expected = hash(`Bearer ${AGENT_TOKEN}`);

export const isAgent = (request) => timingSafeEqual(hash(request.headers.authorization ?? ""), expected);

/** Undefined unless the body is an ask. */
export function readAsk({ key, session, title, blocks = [] }) {
  if (![key, session, title].every((value) => typeof value === "string")) return undefined;
  return { key, session, title, text: blocks.map(({ text }) => text).join("\n") };
}

export const verdictOf = (reply, userId) =>
  `${reply === "approved" ? "Approved" : "Declined"} by <@${userId}>`;

export async function tellAgent({ id, key, session, title }, reply, userId) {
  const body = JSON.stringify({
    id,
    type: "item.answered",
    timestamp: new Date().toISOString(),
    data: { session, item: { id, key, title }, answer: { reply, by: [{ id: userId }] } },
  });
  const timestamp = Math.floor(Date.now() / 1000);
  const signature = createHmac("sha256", signingKey).update(`${id}.${timestamp}.${body}`).digest("base64");
  const response = await fetch(WEBHOOK_URL, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "webhook-id": id,
      "webhook-timestamp": String(timestamp),
      "webhook-signature": `v1,${signature}`,
    },
    body,
  });
  await response.arrayBuffer();
  if (!response.ok) throw new Error(`The webhook answered ${response.status}`);
}
