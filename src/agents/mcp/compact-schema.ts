import { z } from "zod";

/** The tool list sits in every prompt. Some clients drop bounds anyway, and a refusal names the one that was passed. */
const LEFT_OUT = [
  "$schema",
  "additionalProperties",
  "propertyNames",
  "pattern",
  "minLength",
  "maxLength",
  "minimum",
  "maximum",
  "minItems",
  "maxItems",
];

/** JSON Schema in the few words that every model's API takes. */
export function compactSchema(input: z.ZodType) {
  const simplify = (name: string, value: Record<string, unknown> | null) => {
    if (LEFT_OUT.includes(name)) return undefined;
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    const { oneOf, const: only, ...rest } = value;
    return {
      ...rest,
      ...(oneOf !== undefined && { anyOf: oneOf }),
      ...(only !== undefined && { enum: [only] }),
    };
  };
  return JSON.parse(JSON.stringify(z.toJSONSchema(input, { io: "input" }), simplify)) as { type: "object" };
}
