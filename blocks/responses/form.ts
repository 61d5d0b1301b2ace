import type { InputBlock, InputBlockElement } from "@slack/types";
import { MAX } from "../../src/wire/bounds.ts";
import type { FieldValue } from "../../src/wire/reply.ts";
import type { Field, ResponseOf } from "../../src/wire/responses.ts";
import { button, type Target } from "../controls.ts";
import { bold, list, literal, paragraph, plain, quote, richText } from "../elements.ts";
import { type Entered, input, numberedOption, option } from "../inputs.ts";
import { SLACK } from "../limits.ts";
import { readNumber, writeNumber } from "../numbers.ts";
import type { Part } from "../paging.ts";
import { brief, fitsLine, visible } from "../text.ts";
import type { Asking } from "./kind.ts";

/** A longer default scrolls out of sight in a one-line input. */
const LONGEST_LINE = 60;

const inputName = (position: number) => `field${position}`;

const fitsSelect = (labels: string[]) => labels.every((label) => brief(label, SLACK.option) === label);

/** What the field's input cannot show faithfully. */
function spelledOut(field: Field): Part[] {
  if (field.type === "select" && !fitsSelect(field.options)) {
    const options = field.options.map((label) => paragraph(literal(label)));
    return [richText(paragraph(literal("Options for "), bold(field.label)), list("ordered", options))];
  }
  if (field.type === "text" && field.default && visible(field.default) !== field.default) {
    return [richText(paragraph(literal("Filled in for "), bold(field.label)), quote(field.default))];
  }
  return [];
}

function elementFor(field: Field): InputBlockElement {
  switch (field.type) {
    case "text":
      return {
        type: "plain_text_input",
        max_length: MAX.value,
        ...(field.default && {
          initial_value: field.default,
          multiline: !fitsLine(field.default, LONGEST_LINE),
        }),
      };
    case "number":
      return {
        type: "number_input",
        is_decimal_allowed: true,
        ...(field.default !== undefined && { initial_value: writeNumber(field.default) }),
      };
    case "boolean": {
      const options = [option("Yes", 0)];
      return { type: "checkboxes", options, ...(field.default && { initial_options: options }) };
    }
    case "select": {
      const options = field.options.map(fitsSelect(field.options) ? option : numberedOption);
      const initial = options[field.options.indexOf(field.default ?? "")];
      return {
        type: "static_select",
        placeholder: plain("Choose one"),
        options,
        ...(initial && { initial_option: initial }),
      };
    }
  }
}

// Slack would take a required checkbox only when ticked, and false is an answer.
const fieldInput = (target: Target, field: Field, position: number): InputBlock =>
  input(target, inputName(position), field.label, elementFor(field), {
    optional: !field.required || field.type === "boolean",
  });

function readField(
  field: Field,
  name: string,
  entered: Entered,
): { value?: FieldValue["value"]; error?: string } {
  if (field.type === "boolean") return { value: entered.picks(name).length > 0 };
  const text = field.type === "select" ? field.options[entered.picks(name)[0] ?? -1] : entered.text(name);
  if (!text?.trim()) return field.required ? { error: "This is required." } : {};
  if (field.type === "number") return readNumber(text);
  return Array.from(text).length > MAX.value
    ? { error: `Use at most ${MAX.value} characters.` }
    : { value: text };
}

export const form = ({ fields }: ResponseOf<"form">): Asking => ({
  wants: { open: "needs some details", settled: "needed some details" },
  parts: fields.flatMap(spelledOut),
  hint: `Asks for: ${fields.map(({ label }) => brief(label, 40)).join(" · ")}`,
  controls: (target) => [button(target, "Fill in…", { do: "open", modal: "form" }, "primary")],
  modal: { kind: "form", title: "Fill in" },
  submit: "Submit",
  inputs: (target) => fields.map((field, position) => fieldInput(target, field, position)),
  read(entered) {
    const values: FieldValue[] = [];
    const errors: Record<string, string> = {};
    for (const [position, field] of fields.entries()) {
      const { value, error } = readField(field, inputName(position), entered);
      if (error) errors[inputName(position)] = error;
      else if (value !== undefined) values.push({ label: field.label, value });
    }
    return Object.keys(errors).length > 0 ? { errors } : { reply: { reply: "submitted", values } };
  },
});
