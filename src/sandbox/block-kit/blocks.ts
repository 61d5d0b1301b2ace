import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { anyText, flag, id, plainText, upTo } from "./composition.ts";
import { button, image, overflow, pickers, textInputs } from "./elements.ts";
import { richText } from "./rich-text.ts";

const cell = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("raw_text"), text: upTo(LIMITS.tableText) }),
  z.strictObject({ type: z.literal("raw_number"), value: z.number(), text: upTo(LIMITS.tableText) }),
  richText,
]);

const column = z.strictObject({ align: z.enum(["left", "center", "right"]).optional(), is_wrapped: flag });

const block = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("header"),
    block_id: id,
    text: plainText(LIMITS.header),
    level: z.int().min(1).max(4).optional(),
  }),
  z
    .strictObject({
      type: z.literal("section"),
      block_id: id,
      text: anyText(LIMITS.text).optional(),
      fields: z.array(anyText(LIMITS.sectionField)).min(1).max(LIMITS.sectionFields).optional(),
      accessory: z.discriminatedUnion("type", [button, overflow, image, ...pickers]).optional(),
      expand: flag,
    })
    .refine((section) => section.text ?? section.fields, "needs text or fields"),
  z.strictObject({
    type: z.literal("context"),
    block_id: id,
    elements: z
      .array(z.discriminatedUnion("type", [anyText(LIMITS.text), image]))
      .min(1)
      .max(LIMITS.contextElements),
  }),
  z.strictObject({
    type: z.literal("actions"),
    block_id: id,
    elements: z
      .array(z.discriminatedUnion("type", [button, overflow, ...pickers]))
      .min(1)
      .max(LIMITS.actionsElements),
  }),
  z.strictObject({
    type: z.literal("input"),
    block_id: id,
    label: plainText(LIMITS.inputLabel),
    hint: plainText(LIMITS.inputLabel).optional(),
    element: z.discriminatedUnion("type", [...pickers, ...textInputs]),
    optional: flag,
    dispatch_action: flag,
  }),
  z.strictObject({ type: z.literal("divider"), block_id: id }),
  image.safeExtend({ block_id: id, title: plainText(LIMITS.altText).optional() }),
  richText,
  z.strictObject({ type: z.literal("markdown"), block_id: id, text: upTo(LIMITS.markdown) }),
  z.strictObject({
    type: z.literal("table"),
    block_id: id,
    rows: z.array(z.array(cell).min(1).max(LIMITS.tableColumns)).min(1).max(LIMITS.tableRows),
    column_settings: z.array(column.nullable()).max(LIMITS.tableColumns).optional(),
  }),
]);

export const messageSchema = z.object({
  text: z.string().optional(),
  blocks: z.array(block).max(LIMITS.messageBlocks).optional(),
});

const anyView = {
  blocks: z.array(block).max(LIMITS.viewBlocks),
  private_metadata: upTo(LIMITS.privateMetadata, 0).optional(),
  callback_id: upTo(LIMITS.id, 0).optional(),
  external_id: upTo(LIMITS.id, 0).optional(),
};

export const viewSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("home"), ...anyView }),
  z.strictObject({
    type: z.literal("modal"),
    ...anyView,
    title: plainText(LIMITS.modalLabel),
    submit: plainText(LIMITS.modalLabel).optional(),
    close: plainText(LIMITS.modalLabel).optional(),
    clear_on_close: flag,
    notify_on_close: flag,
  }),
]);

export type Block = z.infer<typeof block>;
export type Cell = z.infer<typeof cell>;
export type MessageContent = z.infer<typeof messageSchema>;
export type ViewContent = z.infer<typeof viewSchema>;
