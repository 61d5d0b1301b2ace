import { type FetchFunction, type Logger as SlackLogger, LogLevel, WebClient } from "@slack/web-api";
import type { Logger } from "pino";
import { Agent } from "undici";

export interface SlackSettings {
  botToken: string;
  /** Selects Socket Mode. */
  appToken?: string;
  signingSecret?: string;
  apiUrl?: string;
  /** In place of our own HTTP client. */
  fetch?: FetchFunction;
}

/** Well inside a card's lease, so that a call is over before another painter can start. */
const TIMEOUT_MS = 10_000;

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

function reply(url: string, status: number, headers: Record<string, unknown>, body: string) {
  return {
    url,
    status,
    ok: status === 200,
    statusText: "",
    headers: {
      get: (name: string) => headers[name.toLowerCase()]?.toString() ?? null,
      entries: () => Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
    },
    text: async () => body,
    json: async () => JSON.parse(body) as unknown,
    arrayBuffer: async () => new TextEncoder().encode(body).buffer,
  };
}

/** undici's own request costs a fraction of the CPU that `fetch` does. */
function fetchThrough(dispatcher: Agent): FetchFunction {
  return async (address, init = {}) => {
    if (init.body instanceof FormData)
      return fetch(address, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const url = new URL(address);
    const { statusCode, headers, body } = await dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: "POST",
      headers: init.headers,
      body: init.body,
    });
    return reply(url.href, statusCode, headers, await body.text());
  };
}

/** After a 429, further calls to that method are turned away here until its Retry-After has passed. */
function obeyingRetryAfter(send: FetchFunction): FetchFunction {
  const blockedUntil = new Map<string, number>();
  const throttled = (url: string, ms: number) => reply(url, 429, { "retry-after": Math.ceil(ms / 1000) }, "");
  return async (address, init) => {
    const url = String(address);
    const blockedMs = (blockedUntil.get(url) ?? 0) - performance.now();
    if (blockedMs > 0) return throttled(url, blockedMs);
    const response = await send(address, init);
    if (response.status !== 429) return response;
    const ms = (Number(response.headers.get("retry-after")) || 1) * 1000;
    blockedUntil.set(url, performance.now() + ms);
    return throttled(url, ms);
  };
}

export function createSlackClient(settings: SlackSettings, log: Logger) {
  const dispatcher = new Agent({
    connectTimeout: TIMEOUT_MS / 2,
    headersTimeout: TIMEOUT_MS,
    bodyTimeout: TIMEOUT_MS,
  });
  const options = {
    slackApiUrl: settings.apiUrl?.replace(/\/?$/, "/"),
    fetch: obeyingRetryAfter(settings.fetch ?? fetchThrough(dispatcher)),
    // By default the client sends a post again after a timeout, and stalls every method behind one 429.
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    maxRequestConcurrency: Infinity,
  };
  const web = new WebClient(settings.botToken, { ...options, logger: slackLogger(log) });
  return { web, options, close: () => dispatcher.destroy() };
}

export type SlackClient = ReturnType<typeof createSlackClient>;
