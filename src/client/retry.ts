import { setTimeout as delay } from "node:timers/promises";
import type { Problem } from "../wire/problem.ts";
import { AskwireError, Unreachable } from "./errors.ts";
import type { TransportResponse } from "./transport.ts";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;

interface Persistence {
  signal?: AbortSignal;
  giveUp?: AbortSignal;
  /** Whether a second arrival of the request changes nothing. */
  repeatable: boolean;
  retrySeconds: number;
  failFast?: boolean;
  onRetry?: (error: Error) => void;
}

/** Rejects with the signal's own reason, as the requests do. */
export const pause = (ms: number, signal?: AbortSignal) =>
  delay(ms, undefined, { signal }).catch(() => signal?.throwIfAborted());

/** Sends a request until it is answered or its time is up. Gives the body, or throws the last failure. */
export async function send(attempt: () => Promise<TransportResponse>, persistence: Persistence) {
  const { signal, giveUp, repeatable, retrySeconds, failFast, onRetry } = persistence;
  const deadline = performance.now() + retrySeconds * 1000;
  let mayHaveArrived = false;
  for (let backoffMs = FIRST_PAUSE_MS; ; backoffMs = Math.min(backoffMs * 2, LONGEST_PAUSE_MS)) {
    signal?.throwIfAborted();
    try {
      return bodyOf(await attempt());
    } catch (error) {
      const isOutage = error instanceof Unreachable;
      if (!isOutage && !(error instanceof AskwireError && (error.status === 429 || error.status >= 500)))
        throw error;
      mayHaveArrived ||= isOutage ? error.mayHaveArrived : error.status !== 429;
      const askedMs = isOutage ? 0 : (error.retryAfterSeconds ?? 0) * 1000;
      const pauseMs = askedMs + backoffMs * (0.5 + Math.random() / 2);
      const givesUp = mayHaveArrived ? !repeatable : failFast && isOutage;
      if (givesUp || performance.now() + pauseMs > deadline) {
        throw isOutage ? new Unreachable(error.message, { mayHaveArrived, cause: error.cause }) : error;
      }
      onRetry?.(error);
      await pause(pauseMs, (!mayHaveArrived && giveUp) || signal);
    }
  }
}

function bodyOf({ status, headers, body }: TransportResponse) {
  if (status === 204 || (status < 300 && body !== undefined)) return body;
  const { code, detail, errors } = (body ?? {}) as Partial<Problem>;
  const isOurs = typeof code === "string" && typeof detail === "string";
  // A gateway may have passed the request on before it gave up, and a database may fail after its commit.
  if (status > 500 || status === 408) {
    const message = isOurs ? detail : `A gateway in front of Askwire answered ${status}.`;
    throw new Unreachable(message, { mayHaveArrived: true });
  }
  const retryAfterSeconds = Number(headers["retry-after"]) || undefined;
  if (isOurs) throw new AskwireError({ code, status, detail, errors, retryAfterSeconds });
  throw new AskwireError({
    code: "not_askwire",
    status,
    detail: `The answer (HTTP ${status}) did not come from Askwire. Check ASKWIRE_URL; redirects are not followed.`,
    retryAfterSeconds,
  });
}
