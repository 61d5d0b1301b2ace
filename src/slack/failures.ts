import {
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
} from "@slack/web-api";

/** Slack's errors, sorted by what we do next. */
export interface Failure {
  kind:
    | "throttled"
    /** It did not take effect, and may later. */
    | "transient"
    /** It may have taken effect. */
    | "unknown"
    /** The conversation will not take it until a person does something. */
    | "destination"
    | "message-gone"
    | "message-locked"
    /** It will never take this content. */
    | "content"
    | "credentials";
  code: string;
  retryAfterMs?: number;
}

const KINDS: [Failure["kind"], RegExp][] = [
  ["throttled", /^(ratelimited|rate_limited|message_limit_exceeded)$/],
  [
    "transient",
    /^(service_unavailable|request_timeout|update_failed|external_channel_migrating|team_added_to_org|org_login_required|streaming_state_conflict)$/,
  ],
  [
    "destination",
    /^(channel_not_found|not_in_channel|is_archived|is_inactive|restricted_action.*|messages_tab_disabled|ekm_access_denied|cannot_reply_to_message|user_not_found|user_not_visible|user_disabled|cannot_dm_bot|user_not_in_channel|team_access_not_granted|no_permission|access_denied)$/,
  ],
  ["message-gone", /^(message_not_found|thread_not_found)$/],
  ["message-locked", /^(cant_update_message|edit_window_closed)$/],
  [
    "content",
    /^(invalid_blocks.*|invalid_arguments|msg_blocks_too_long|msg_too_long|no_text|invalid_metadata.*|metadata_too_large|block_mismatch|view_too_large|slack_connect_\w+_blocked)$/,
  ],
  [
    "credentials",
    /^(invalid_auth|not_authed|token_revoked|token_expired|account_inactive|missing_scope|not_allowed_token_type)$/,
  ],
];

const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;

/** A call that we did not make, because it would have been over a limit. */
export class HeldBack extends WebAPIRateLimitedError {}

/** Undefined for an error that is not Slack's. */
export function failureOf(error: unknown): Failure | undefined {
  if (error instanceof WebAPIRateLimitedError) {
    return {
      kind: "throttled",
      code: error instanceof HeldBack ? "held_back" : "ratelimited",
      retryAfterMs: error.retryAfter * 1000,
    };
  }
  if (error instanceof WebAPIPlatformError) {
    // The client puts the whole body here when it is not JSON.
    const code = /^\w{1,80}$/.test(error.data.error) ? error.data.error : "unreadable_reply";
    return { kind: KINDS.find(([, codes]) => codes.test(code))?.[0] ?? "unknown", code };
  }
  if (error instanceof WebAPIHTTPError) return { kind: "unknown", code: `http_${error.statusCode}` };
  if (error instanceof WebAPIRequestError) {
    const code = "code" in error.original ? String(error.original.code) : error.original.name;
    return { kind: NEVER_CONNECTED.test(code) ? "transient" : "unknown", code };
  }
  return undefined;
}

const FIXES: Record<string, string> = {
  channel_not_found: "the channel does not exist, or is private and Askwire has not been invited to it",
  not_in_channel: "Askwire is not in the channel; type /invite @Askwire there",
  is_archived: "the channel is archived",
  is_inactive: "the channel is archived",
};

export const explain = ({ code }: Failure) => (FIXES[code] ? `${code}: ${FIXES[code]}` : code);
