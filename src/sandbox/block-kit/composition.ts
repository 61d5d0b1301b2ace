import { z } from "zod";
import { codePoints, LIMITS } from "../limits.ts";

export function upTo(max: number, min = 1) {
  return z
    .string()
    .min(min, "must be more than 0 characters")
    .refine((text) => text.length <= max || codePoints(text) <= max, `must be at most ${max} characters`)
    .refine((text) => text.isWellFormed(), "must not hold half a surrogate pair");
}

export const id = upTo(LIMITS.id).optional();
export const flag = z.boolean().optional();
export const url = upTo(LIMITS.url).refine((text) => URL.canParse(text), "invalid url");

export function plainText(max: number) {
  return z.strictObject({ type: z.literal("plain_text"), text: upTo(max), emoji: flag });
}

export function anyText(max: number) {
  return z.discriminatedUnion("type", [
    plainText(max),
    z.strictObject({ type: z.literal("mrkdwn"), text: upTo(max), verbatim: flag }),
  ]);
}

export const style = z.enum(["primary", "danger"]).optional();

export const confirm = z.strictObject({
  title: plainText(LIMITS.confirmTitle),
  text: anyText(LIMITS.confirmText),
  confirm: plainText(LIMITS.confirmButton),
  deny: plainText(LIMITS.confirmButton),
  style,
});

export const tickOption = z.strictObject({
  text: anyText(LIMITS.optionText),
  value: upTo(LIMITS.optionValue),
  description: anyText(LIMITS.optionText).optional(),
});

export const menuOption = tickOption.extend({
  text: plainText(LIMITS.optionText),
  description: plainText(LIMITS.optionText).optional(),
});

export type TextObject = z.infer<ReturnType<typeof anyText>>;
export type Option = z.infer<typeof tickOption>;
export type Confirm = z.infer<typeof confirm>;
