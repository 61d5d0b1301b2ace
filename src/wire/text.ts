import { z } from "zod";
import { EVERY_SESSION, MAX } from "./bounds.ts";

/** Postgres text cannot hold a NUL, and UTF-8 cannot hold half a surrogate pair. */
export const isStorable = (value: string) => value.isWellFormed() && !value.includes("\0");
export const NOT_STORABLE = "must not contain a NUL or a lone surrogate";

// Each chained call builds a whole new schema, and a command that spools a post must build them all as it starts.
const anyString = z.string();
const storable = z.refine<string>(isStorable, NOT_STORABLE);
const notEmpty = z.minLength(1, "must not be empty");
const notBlank = z.regex(/\S/, "must not be blank");

export const text = (max: number, ...checks: z.core.$ZodCheck<string>[]) =>
  anyString.check(z.maxLength(max, `must be at most ${max} characters`), storable, ...checks);

export const someText = (max: number) => text(max, notEmpty);

export const words = (max: number) => text(max, notBlank);

export const slug = (max: number) =>
  text(max).regex(
    /^[a-z0-9][a-z0-9._-]*$/,
    'must be lower-case letters, digits, ".", "_" or "-", and start with a letter or digit',
  );

const printable = (max: number) =>
  words(max).refine(
    (value) => !/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u.test(value),
    "must hold only printable characters",
  );

export const name = slug(MAX.name);

export const sessionName = printable(MAX.session)
  .refine(
    (value) => value !== EVERY_SESSION,
    `"${EVERY_SESSION}" stands for all sessions and cannot name one`,
  )
  .refine((value) => value !== "." && value !== "..", "cannot be . or .., which a URL's path folds away");

export const clientKey = someText(MAX.clientKey);

export const id = z.string().regex(/^[\w-]{1,64}$/, "is not an id that Askwire gave out");

export const httpUrl = text(MAX.url).refine(
  // URL parsing drops tabs and newlines, so the address shown could differ from the one followed.
  (value) => /^https?:\/\/[^\s\p{Cc}]+$/iu.test(value) && URL.canParse(value),
  "must be an http:// or https:// address without spaces",
);

export const timestamp = z.iso.datetime({
  offset: true,
  error: "must be an ISO 8601 time with a zone, such as 2027-01-02T09:30:00Z",
});

export const seconds = z.int().min(1).max(MAX.seconds);

export const userId = z.string().regex(/^[UW][A-Z0-9]{1,30}$/, "must be a Slack user id, such as U0123ABCD");

export const userOrGroupId = z
  .string()
  .regex(/^[UWS][A-Z0-9]{1,30}$/, "must be a Slack user id (U…) or user-group id (S…)");

export const isGroupId = (slackId: string) => slackId.startsWith("S");

export const isUserId = (slackId: string) => /^[UW]/.test(slackId);

export const isUnique = (values: readonly unknown[]) => new Set(values).size === values.length;
