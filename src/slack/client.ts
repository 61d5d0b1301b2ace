import {
  type FetchFunction,
  type Logger as SlackLogger,
  LogLevel,
  WebAPIRateLimitedError,
} from "@slack/web-api";
import type { Logger } from "pino";
import { Agent } from "undici";
import { PRIORITY, type Priority } from "../store/records.ts";
import type { Budget } from "./budget.ts";
import { HeldBack } from "./failures.ts";
import { fetchThrough, TIMEOUT_MS } from "./transport.ts";
import { QuickWebClient } from "./web-client.ts";

export interface SlackSettings {
  botToken: string;
  /** Selects Socket Mode. */
  appToken?: string;
  signingSecret?: string;
  apiUrl?: string;
  /** Paces calls to Slack's documented limits, and rolls floods into digests. */
  pace?: boolean;
  /** In place of our own HTTP client. */
  fetch?: FetchFunction;
}

/** Slack's libraries log whole payloads at their lower levels, so only warnings and errors are kept. */
export const slackLogger = (log: Logger): SlackLogger => ({
  debug() {},
  info() {},
  warn: (message) => log.warn(String(message)),
  error: (message) => log.error(String(message)),
  getLevel: () => LogLevel.WARN,
  setLevel() {},
  setName() {},
});

interface Limits {
  /** Unset where we do not pace ourselves. */
  budget?: Budget;
  onRateLimited?: (method: string) => void;
}

/** Gives a `fetch` for each priority. After a 429 a method is not called again until its Retry-After has passed. */
function withinLimits(send: FetchFunction, { budget, onRateLimited }: Limits) {
  const blockedUntil = new Map<string, number>();
  return (priority: Priority): FetchFunction =>
    async (address, init) => {
      const method = String(address).split("/").at(-1) ?? "";
      let waitMs = (blockedUntil.get(method) ?? 0) - performance.now();
      if (waitMs <= 0 && budget) {
        const channel = typeof init?.body === "string" ? new URLSearchParams(init.body).get("channel") : null;
        waitMs = await budget.spend(method, priority, channel);
      }
      if (waitMs > 0) throw new HeldBack(waitMs / 1000);

      const response = await send(address, init);
      if (response.status !== 429) return response;
      const seconds = Number(response.headers.get("retry-after")) || 1;
      const isWebApi = /^[a-z]+(\.[a-z]+)+$/i.test(method);
      // A response_url is used for one payload only, so there is nothing to remember of it.
      if (isWebApi) blockedUntil.set(method, performance.now() + seconds * 1000);
      onRateLimited?.(isWebApi ? method : "response_url");
      await budget?.block(method, seconds * 1000);
      throw new WebAPIRateLimitedError(seconds);
    };
}

export function createSlackClient(settings: SlackSettings, log: Logger, limits: Limits = {}) {
  const dispatcher = new Agent({
    // On one shared connection, a single reset would leave every card under way in doubt.
    allowH2: false,
    connectTimeout: TIMEOUT_MS / 2,
    headersTimeout: TIMEOUT_MS,
    bodyTimeout: TIMEOUT_MS,
  });
  const fetchAt = withinLimits(settings.fetch ?? fetchThrough(dispatcher), limits);
  const options = {
    slackApiUrl: settings.apiUrl?.replace(/\/?$/, "/"),
    fetch: fetchAt(PRIORITY.click),
    // By default the client sends a post again after a timeout.
    retryConfig: { retries: 0 },
    maxRequestConcurrency: Infinity,
  };
  const webAt = (priority: Priority) =>
    new QuickWebClient(settings.botToken, { ...options, fetch: fetchAt(priority), logger: slackLogger(log) });
  return { webAt, options, close: () => dispatcher.destroy() };
}

export type SlackClient = ReturnType<typeof createSlackClient>;
