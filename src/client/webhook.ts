import { Webhook } from "standardwebhooks";
import type { Delivery } from "../wire/delivery.ts";

type HeaderRecord = Record<string, string | string[] | undefined>;

/** Gives the delivery, or throws if its signature is wrong or more than five minutes old. */
export function verifyWebhook(secret: string, rawBody: string | Uint8Array, headers: Headers | HeaderRecord) {
  if (typeof rawBody !== "string" && !(rawBody instanceof Uint8Array)) {
    throw new TypeError("verifyWebhook needs the body as it arrived, before any JSON parser has read it.");
  }
  const entries = headers instanceof Headers ? [...headers] : Object.entries(headers);
  const plain = Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
  return new Webhook(secret).verify(rawBody, plain) as Delivery;
}
