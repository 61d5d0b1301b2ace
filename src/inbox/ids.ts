import { hash, randomBytes, randomUUID } from "node:crypto";

/** 56 random bits. `randomUUID` draws from a pool, which is far quicker than a call for a few bytes. */
export function nonce() {
  const uuid = randomUUID();
  return uuid.slice(0, 8) + uuid.slice(-6);
}

let lastTick = 0;

/** Ids rise with time, which keeps indexes compact and lists in the order of posting. */
export function newId(prefix: "itm" | "dlv" | "crd" | "fil") {
  lastTick = Math.max(lastTick + 1, Date.now() * 1000);
  return `${prefix}_${lastTick.toString(36).padStart(11, "0")}${nonce()}`;
}

export const sha256 = (text: string) => hash("sha256", text, "base64url");

export const TOKEN_PREFIX = { agent: "awa_", person: "awp_", admin: "awx_" } as const;

export const newToken = (holder: keyof typeof TOKEN_PREFIX) =>
  TOKEN_PREFIX[holder] + randomBytes(32).toString("base64url");

export const newWebhookSecret = () => `whsec_${randomBytes(32).toString("base64")}`;
