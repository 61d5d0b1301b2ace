/** Every way that Askwire says no, with its HTTP status. The codes are stable. */
export const REFUSAL_STATUS = {
  invalid_request: 400,
  invalid_reply: 400,
  credential_refused: 400,
  unsatisfiable_rules: 400,
  webhook_refused: 400,
  unauthorized: 401,
  forbidden: 403,
  may_not_answer: 403,
  may_not_start: 403,
  not_found: 404,
  request_timeout: 408,
  already_claimed: 409,
  already_exists: 409,
  already_posted: 409,
  already_settled: 409,
  has_webhook: 409,
  idempotency_conflict: 409,
  inbox_fixed: 409,
  not_started: 409,
  question_changed: 409,
  revision_conflict: 409,
  session_ended: 409,
  too_late: 409,
  too_many_comments: 409,
  too_many_open: 409,
  too_many_sessions: 409,
  unread: 409,
  too_large: 413,
  unsupported_media_type: 415,
  rate_limited: 429,
  internal_error: 500,
  unavailable: 503,
} as const;

export type RefusalCode = keyof typeof REFUSAL_STATUS;

export interface FieldError {
  path: string;
  message: string;
}

/** An expected no. It is returned, never thrown. `detail` names the cause and the fix. */
export class Refusal {
  readonly code: RefusalCode;
  readonly detail: string;
  readonly errors?: FieldError[];
  readonly retryAfterSeconds?: number;
  /** The Slack users and groups that `detail` names by id, for Slack to show by name. */
  readonly people?: string[];

  constructor(code: RefusalCode, detail: string, more?: Partial<Omit<Refusal, "code" | "detail">>) {
    this.code = code;
    this.detail = detail;
    this.errors = more?.errors;
    this.retryAfterSeconds = more?.retryAfterSeconds;
    this.people = more?.people;
  }
}

/** For a bound on what is under way at once, which may have room again in a moment. */
export const tooMuch = (detail: string) => new Refusal("rate_limited", detail, { retryAfterSeconds: 1 });

const MAX_ERRORS_SHOWN = 20;

export function refuseFields(code: RefusalCode, allErrors: FieldError[]) {
  const errors = allErrors.slice(0, MAX_ERRORS_SHOWN);
  const detail = errors.map(({ path, message }) => (path ? `${path}: ${message}` : message)).join("; ");
  return new Refusal(code, detail, { errors });
}
