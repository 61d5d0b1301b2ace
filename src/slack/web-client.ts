import { stringify } from "node:querystring";
import {
  type FetchFunction,
  type Logger,
  type WebAPICallResult,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  WebClient,
  type WebClientOptions,
} from "@slack/web-api";

const CARD_METHODS = new Set(["chat.postMessage", "chat.update"]);

function formOf(values: Record<string, unknown>) {
  const fields: Record<string, string> = {};
  for (const [name, value] of Object.entries(values))
    if (value !== undefined) fields[name] = typeof value === "string" ? value : JSON.stringify(value);
  return stringify(fields, "&", "=", { encodeURIComponent });
}

function resultOf(body: string): WebAPICallResult & { error?: string } {
  try {
    return JSON.parse(body) as WebAPICallResult;
  } catch {
    return { ok: false, error: body };
  }
}

/**
 * WebClient copies and stringifies every request and reply for debug lines, whatever the log level, and that was
 * a seventh of the server's CPU. The two methods that draw cards skip it, with the same bytes sent and errors thrown.
 */
export class QuickWebClient extends WebClient {
  readonly #fetch: FetchFunction;
  readonly #logger: Logger;
  readonly #headers: Record<string, string>;

  constructor(token: string, options: WebClientOptions & { fetch: FetchFunction; logger: Logger }) {
    super(token, options);
    this.#fetch = options.fetch;
    this.#logger = options.logger;
    this.#headers = {
      "user-agent": "askwire",
      authorization: `Bearer ${token}`,
      "content-type": "application/x-www-form-urlencoded",
    };
  }

  override async apiCall(method: string, values: Record<string, unknown> = {}) {
    if (!CARD_METHODS.has(method)) return super.apiCall(method, values);
    const request = { method: "POST", headers: this.#headers, body: formOf(values) };
    let response, body;
    try {
      response = await this.#fetch(this.slackApiUrl + method, request);
      body = await response.text();
    } catch (error) {
      throw error instanceof WebAPIRateLimitedError ? error : new WebAPIRequestError(error as Error);
    }
    if (response.status !== 200) throw new WebAPIHTTPError(response.status, response.statusText, {}, body);
    const result = resultOf(body);
    // Slack's only word on which block it refused, or on metadata that it dropped.
    const { warnings = [], messages = [] } = result.response_metadata ?? {};
    for (const remark of [...warnings, ...messages]) this.#logger.warn(remark);
    if (!result.ok) throw new WebAPIPlatformError({ error: "", ...result });
    return result;
  }
}
