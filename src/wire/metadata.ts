import { z } from "zod";
import { MAX } from "./bounds.ts";
import { isStorable, NOT_STORABLE } from "./text.ts";

function faultIn(value: unknown, depth: number): string | undefined {
  if (typeof value === "string") return isStorable(value) ? undefined : NOT_STORABLE;
  // JSON.parse has already rounded such a number, so it would come back as another.
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    return "holds a number too large to keep exactly; send it as a string";
  }
  if (typeof value !== "object" || value === null) return undefined;
  if (depth > MAX.metadataDepth) return `must nest at most ${MAX.metadataDepth} deep`;
  for (const [key, child] of Object.entries(value)) {
    const fault = faultIn(key, depth) ?? faultIn(child, depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

const checked = z.record(z.string(), z.unknown()).superRefine((value, context) => {
  // Depth goes first: JSON.stringify overflows the stack on what JSON.parse still accepts.
  const message =
    faultIn(value, 1) ??
    (Buffer.byteLength(JSON.stringify(value)) > MAX.metadataBytes
      ? `must be at most ${MAX.metadataBytes} bytes as JSON`
      : undefined);
  if (message) context.addIssue({ code: "custom", message });
});

/** zod would drop this one key without a word. */
export const metadata = z.preprocess((value: Record<string, unknown>, context) => {
  if (Object.hasOwn(Object(value), "__proto__")) context.addIssue('must not have the key "__proto__"');
  return value;
}, checked);
