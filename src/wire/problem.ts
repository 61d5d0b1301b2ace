import { z } from "zod";
import { MAX } from "./bounds.ts";
import { type FieldError, Refusal, REFUSAL_STATUS, refuseFields } from "./refusals.ts";

/** RFC 9457. */
export const problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string().describe("Stable: match on this."),
  detail: z.string(),
  errors: z.array(z.object({ path: z.string(), message: z.string() })).optional(),
});
export type Problem = z.infer<typeof problem>;

export const problemOf = ({ code, detail, errors }: Refusal): Problem => ({
  type: `urn:askwire:problem:${code}`,
  title: code.replaceAll("_", " "),
  status: REFUSAL_STATUS[code],
  code,
  detail,
  errors,
});

const MAX_KEY_SHOWN = 80;

function fieldErrors(issue: z.core.$ZodIssue): FieldError[] {
  const at = (...more: string[]) => [...issue.path.map(String), ...more].join(".");
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({
      path: at(key.slice(0, MAX_KEY_SHOWN).toWellFormed()),
      message: "is not a known field; check its spelling",
    }));
  }
  const message = issue.message.replace(
    /^Invalid input: expected (\w+), received undefined$/,
    "is required ($1)",
  );
  return [{ path: at(), message }];
}

export const CROWDED = new Refusal("invalid_request", `The body holds more than ${MAX.bodyValues} values.`);

/** zod checks every element of a list before its length, which for a megabyte of them takes seconds. */
function hasTooManyValues(input: unknown) {
  const values = [input];
  for (const value of values) {
    if (typeof value !== "object" || value === null) continue;
    const children = Object.values(value);
    if (values.length + children.length > MAX.bodyValues) return true;
    values.push(...children);
  }
  return false;
}

/** Parses what a caller sent, or says field by field what is wrong with it. */
export function parseRequest<Value>(schema: z.ZodType<Value>, input: unknown): Value | Refusal {
  if (hasTooManyValues(input)) return CROWDED;
  const result = schema.safeParse(input);
  return result.success
    ? result.data
    : refuseFields("invalid_request", result.error.issues.flatMap(fieldErrors));
}
