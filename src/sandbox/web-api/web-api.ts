import type { Failure } from "../faults.ts";
import { chatMethods } from "./chat.ts";
import { conversationMethods } from "./conversations.ts";
import { fileMethods } from "./files.ts";
import { identityMethods } from "./identity.ts";
import { InvalidContent, requireScope, SlackError } from "./method.ts";
import type { Args, Context, Method } from "./method.ts";
import { RateTiers } from "./rate-tiers.ts";
import { respond } from "./respond.ts";
import { viewMethods } from "./views.ts";

const METHODS = new Map<string, Method>(
  Object.entries({
    ...chatMethods,
    ...conversationMethods,
    ...fileMethods,
    ...identityMethods,
    ...viewMethods,
    response_url: respond,
  }),
);

export interface ApiCall {
  method: string;
  args: Args;
  /** When it arrived, in milliseconds since 1970. */
  at: number;
  /** `ok`, Slack's error code, `http_503`, or `reset`. Absent while a gate holds the call. */
  outcome?: string;
}

export interface Answer {
  /** 0 resets the connection. */
  status: number;
  body: { ok: boolean; error?: string };
  retryAfter?: number;
}

interface Settings {
  botToken: string;
  appToken: string;
  rateLimits: boolean;
  callLog: boolean;
}

/** Takes one call through faults, tokens, scopes and rates to its method, and logs it. */
export class WebApi {
  readonly calls: ApiCall[] = [];
  readonly context: Context;
  readonly #settings: Settings;
  readonly #tiers = new RateTiers();

  constructor(context: Context, settings: Settings) {
    this.context = context;
    this.#settings = settings;
  }

  async call(method: string, args: Args, token?: string): Promise<Answer> {
    const call: ApiCall = { method, args, at: Date.now() };
    if (this.#settings.callLog) this.calls.push(call);
    const fault = this.context.faults.strike(method, args);
    let answer = fault?.stored ? this.#run(method, args, token) : undefined;
    fault?.onHit();
    if (fault?.effect.kind === "gate") await fault.effect.opened;
    else if (fault) answer = failed(fault.effect);
    answer ??= this.#run(method, args, token);
    call.outcome = answer.body.error ?? "ok";
    this.context.workspace.emit("change");
    return answer;
  }

  /** Runs something that Slack may refuse, and keeps a refusal of its content. */
  attempt(method: string, run: () => object): Answer["body"] {
    try {
      return { ok: true, ...run() };
    } catch (error) {
      if (!(error instanceof SlackError)) throw error;
      if (error instanceof InvalidContent)
        this.context.workspace.refusals.push({ method, faults: error.faults });
      return { ok: false, error: error.message, ...error.details };
    }
  }

  #run(name: string, args: Args, token?: string): Answer {
    const method = METHODS.get(name);
    if (!method) return failed({ kind: "slack_error", error: "unknown_method" });
    const error = name === "response_url" ? undefined : this.#tokenError(name, token);
    if (error) return failed({ kind: "slack_error", error });
    const retryAfter = this.#settings.rateLimits && this.#tiers.spend(name, method.perMinute, args);
    if (retryAfter) return failed({ kind: "rate_limit", retryAfter });
    const body = this.attempt(name, () => {
      if (method.scope) requireScope(this.context, method.scope);
      return method.run(args, this.context);
    });
    return { status: 200, body };
  }

  #tokenError(method: string, token?: string): string | undefined {
    const { botToken, appToken } = this.#settings;
    if (!token) return "not_authed";
    if (token !== botToken && token !== appToken) return "invalid_auth";
    return (token === appToken) === (method === "apps.connections.open")
      ? undefined
      : "not_allowed_token_type";
  }
}

function failed(failure: Failure): Answer {
  switch (failure.kind) {
    case "rate_limit":
      return { status: 429, body: { ok: false, error: "ratelimited" }, retryAfter: failure.retryAfter };
    case "http_error":
      return { status: failure.status, body: { ok: false, error: `http_${failure.status}` } };
    case "slack_error":
      return { status: 200, body: { ok: false, error: failure.error } };
    case "reset":
      return { status: 0, body: { ok: false, error: "reset" } };
  }
}
