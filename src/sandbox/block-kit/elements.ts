import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { codePoints, LIMITS } from "../limits.ts";
import { confirm, flag, id, menuOption, plainText, style, tickOption, upTo, url } from "./composition.ts";
import type { Option } from "./composition.ts";

const control = { action_id: id, confirm: confirm.optional() };
const placeholder = plainText(LIMITS.placeholder).optional();

interface Offered {
  options?: Option[];
  option_groups?: { options: Option[] }[];
  initial_option?: Option;
  initial_options?: Option[];
}

function checkOptions(element: Offered, context: z.RefinementCtx): void {
  if (!element.options === !element.option_groups) context.addIssue("needs either options or option_groups");
  const options = element.options ?? element.option_groups?.flatMap((group) => group.options) ?? [];
  if (new Set(options.map((option) => option.value)).size < options.length) {
    context.addIssue("option values must be unique");
  }
  const initial = element.initial_option ? [element.initial_option] : (element.initial_options ?? []);
  if (!initial.every((chosen) => options.some((option) => isDeepStrictEqual(option, chosen)))) {
    context.addIssue("an initial option must equal one of the options exactly");
  }
}

const menuOptions = z.array(menuOption).min(1).max(LIMITS.selectOptions);
const menu = {
  ...control,
  placeholder,
  focus_on_load: flag,
  options: menuOptions.optional(),
  option_groups: z
    .array(z.strictObject({ label: plainText(LIMITS.optionText), options: menuOptions }))
    .min(1)
    .max(LIMITS.selectOptions)
    .optional(),
};
const ticks = {
  ...control,
  focus_on_load: flag,
  options: z.array(tickOption).min(1).max(LIMITS.tickOptions),
};

export const pickers = [
  z
    .strictObject({ type: z.literal("static_select"), ...menu, initial_option: menuOption.optional() })
    .superRefine(checkOptions),
  z
    .strictObject({
      type: z.literal("multi_static_select"),
      ...menu,
      initial_options: z.array(menuOption).min(1).optional(),
      max_selected_items: z.int().min(1).optional(),
    })
    .superRefine(checkOptions),
  z
    .strictObject({ type: z.literal("radio_buttons"), ...ticks, initial_option: tickOption.optional() })
    .superRefine(checkOptions),
  z
    .strictObject({
      type: z.literal("checkboxes"),
      ...ticks,
      initial_options: z.array(tickOption).min(1).optional(),
    })
    .superRefine(checkOptions),
] as const;

const typed = { action_id: id, placeholder, focus_on_load: flag };
const numeral = z.string().regex(/^-?\d+(\.\d+)?$/, "must be a number in plain digits");

export const textInputs = [
  z
    .strictObject({
      type: z.literal("plain_text_input"),
      ...typed,
      initial_value: upTo(LIMITS.inputLength, 0).optional(),
      multiline: flag,
      min_length: z.int().min(0).max(LIMITS.inputLength).optional(),
      max_length: z.int().min(1).max(LIMITS.inputLength).optional(),
    })
    .refine(
      (input) => codePoints(input.initial_value ?? "") <= (input.max_length ?? Infinity),
      "initial_value is longer than max_length",
    ),
  z
    .strictObject({
      type: z.literal("number_input"),
      ...typed,
      is_decimal_allowed: z.boolean(),
      initial_value: numeral.optional(),
      min_value: numeral.optional(),
      max_value: numeral.optional(),
    })
    .refine(
      (input) => input.is_decimal_allowed || !input.initial_value?.includes("."),
      "initial_value must be whole unless is_decimal_allowed",
    ),
  z.strictObject({ type: z.literal("email_text_input"), ...typed, initial_value: z.email().optional() }),
  z.strictObject({ type: z.literal("url_text_input"), ...typed, initial_value: url.optional() }),
] as const;

export const button = z.strictObject({
  type: z.literal("button"),
  ...control,
  text: plainText(LIMITS.buttonText),
  value: upTo(LIMITS.buttonValue).optional(),
  url: url.optional(),
  style,
  accessibility_label: upTo(LIMITS.buttonText).optional(),
});

export const overflow = z.strictObject({
  type: z.literal("overflow"),
  ...control,
  options: z
    .array(menuOption.extend({ url: url.optional() }))
    .min(1)
    .max(LIMITS.overflowOptions),
});

export const image = z
  .strictObject({
    type: z.literal("image"),
    alt_text: upTo(LIMITS.altText),
    image_url: url.optional(),
    slack_file: z.union([z.strictObject({ id: z.string() }), z.strictObject({ url })]).optional(),
  })
  .refine((source) => !source.image_url !== !source.slack_file, "needs either image_url or slack_file");

type Picker = z.infer<(typeof pickers)[number]>;
export type TextInput = z.infer<(typeof textInputs)[number]>;
export type Image = z.infer<typeof image>;
export type Interactive = z.infer<typeof button | typeof overflow> | Picker | TextInput;
