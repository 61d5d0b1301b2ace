import { createHmac } from "node:crypto";
import { unescape } from "node:querystring";
import type { Dispatcher } from "undici";
import { type Attempt, type AttemptResult, WEBHOOK_TIMEOUT_MS } from "../inbox/handoff.ts";
import { MAX } from "../wire/bounds.ts";

/** Cards show these, so none may name the address. */
const REASONS: Record<string, string> = {
  ADDRESS_REFUSED: "the address is not public, and not in ASKWIRE_WEBHOOK_ALLOW",
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was reset",
  UND_ERR_SOCKET: "the connection was closed",
  UND_ERR_CONNECT_TIMEOUT: "the connection did not open in time",
  ENOTFOUND: "the host name was not found",
  EAI_AGAIN: "the host name could not be looked up",
};

function reasonFor(error: Error) {
  const code = "code" in error ? String(error.code) : error.name;
  return REASONS[code] ?? `the connection failed (${code})`;
}

/** Standard Webhooks: one signature per secret, so that a receiver may hold either during a rotation. */
function headersFor({ body: { id }, secrets }: Attempt, payload: string, { username, password }: URL) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signatures = secrets.map((secret) => {
    const key = Buffer.from(secret.slice("whsec_".length), "base64");
    return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${payload}`).digest("base64")}`;
  });
  const login = username || password ? Buffer.from(unescape(`${username}:${password}`)) : undefined;
  return {
    "content-type": "application/json",
    "user-agent": "askwire",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": signatures.join(" "),
    ...(login && { authorization: `Basic ${login.toString("base64")}` }),
  };
}

function resultOf(status: number, retryAfter?: string | string[]): AttemptResult {
  if (status < 300) return { result: "acknowledged" };
  if (status === 410) return { result: "session-gone" };
  const asked = String(retryAfter);
  const retryAfterMs = /^\d+$/.test(asked)
    ? Number(asked) * 1000
    : Date.parse(asked) - Date.now() || undefined;
  return { result: "unconfirmed", error: `the receiver answered ${status}`, retryAfterMs };
}

/** Never rejects, and follows no redirect. It uses undici's lowest level for its word on whether anything left. */
export function sendWebhook(dispatcher: Dispatcher, attempt: Attempt, timeoutMs = WEBHOOK_TIMEOUT_MS) {
  return new Promise<AttemptResult>((resolve) => {
    const url = new URL(attempt.url);
    const body = JSON.stringify(attempt.body);
    /** Set just before the first byte is written. */
    let sending: Dispatcher.DispatchController | undefined;
    let timedOut = false;
    let replyBytes = 0;

    const fail = (error: string) => resolve({ result: sending ? "unconfirmed" : "unsent", error });
    const timer = setTimeout(() => {
      timedOut = true;
      fail("the receiver did not answer in time");
      sending?.abort(new Error("timed out"));
    }, timeoutMs);

    const headers = headersFor(attempt, body, url);
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method: "POST", headers, body },
      {
        onRequestStart(controller) {
          // We have already sworn that nothing was sent.
          if (timedOut) controller.abort(new Error("timed out"));
          else sending = controller;
        },
        onResponseStart(_controller, status, replyHeaders) {
          if (status >= 200) resolve(resultOf(status, replyHeaders["retry-after"]));
        },
        // A reply's body means nothing to us. We read some of it, to keep the connection.
        onResponseData(controller, chunk) {
          replyBytes += chunk.length;
          if (replyBytes > MAX.webhookReplyBytes) controller.abort(new Error("the reply is too long"));
        },
        onResponseEnd: () => clearTimeout(timer),
        onResponseError(_controller, error) {
          clearTimeout(timer);
          fail(reasonFor(error));
        },
      },
    );
  });
}
