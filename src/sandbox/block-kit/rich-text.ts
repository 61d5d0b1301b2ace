import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { flag, id, upTo, url } from "./composition.ts";

const emphasis = { bold: flag, italic: flag, strike: flag, underline: flag };
const style = z.strictObject({ ...emphasis, code: flag }).optional();
const mentionStyle = z.strictObject(emphasis).optional();
const words = upTo(Infinity);

const text = z.strictObject({ type: z.literal("text"), text: words, style });
const link = z.strictObject({ type: z.literal("link"), url, text: words.optional(), unsafe: flag, style });

const inline = z.discriminatedUnion("type", [
  text,
  link,
  z.strictObject({ type: z.literal("emoji"), name: words, unicode: words.optional(), style: mentionStyle }),
  z.strictObject({ type: z.literal("user"), user_id: words, style: mentionStyle }),
  z.strictObject({ type: z.literal("usergroup"), usergroup_id: words, style: mentionStyle }),
  z.strictObject({ type: z.literal("channel"), channel_id: words, style: mentionStyle }),
  z.strictObject({
    type: z.literal("broadcast"),
    range: z.enum(["here", "channel", "everyone"]),
    style: mentionStyle,
  }),
  z.strictObject({
    type: z.literal("date"),
    timestamp: z.int(),
    format: words,
    url: url.optional(),
    fallback: words.optional(),
    style: mentionStyle,
  }),
]);

const border = z.literal([0, 1]).optional();
const section = z.strictObject({ type: z.literal("rich_text_section"), elements: z.array(inline) });

const part = z.discriminatedUnion("type", [
  section,
  z.strictObject({
    type: z.literal("rich_text_list"),
    style: z.enum(["bullet", "ordered"]),
    elements: z.array(section).min(1),
    indent: z.int().min(0).max(LIMITS.listIndent).optional(),
    offset: z.int().min(0).optional(),
    border,
  }),
  z.strictObject({ type: z.literal("rich_text_quote"), elements: z.array(inline), border }),
  z.strictObject({
    type: z.literal("rich_text_preformatted"),
    elements: z.array(z.discriminatedUnion("type", [text, link])),
    language: words.optional(),
    border,
  }),
]);

export const richText = z.strictObject({
  type: z.literal("rich_text"),
  block_id: id,
  elements: z.array(part).min(1),
});

export type Inline = z.infer<typeof inline>;
export type RichTextPart = z.infer<typeof part>;
