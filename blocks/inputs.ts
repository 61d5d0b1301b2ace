import type { InputBlock, InputBlockElement, PlainTextInput, PlainTextOption } from "@slack/types";
import { blockId, INPUT_ACTION, type Target } from "./controls.ts";
import { plain } from "./elements.ts";
import { SLACK } from "./limits.ts";
import { brief } from "./text.ts";

interface InputState {
  type?: string;
  value?: string | null;
  selected_option?: { value?: string } | null;
  selected_options?: { value?: string }[] | null;
}

/** Slack's `state.values`: by block id, then by action id. */
export type Values = Record<string, Record<string, InputState>>;

/** What a person has entered for one round of an item, by the name of the input. */
export interface Entered {
  text(name: string): string;
  /** The positions of the selected options. */
  picks(name: string): number[];
}

export function enteredFor(target: Target, values: Values): Entered {
  const stateOf = (name: string) => values[blockId(target, name)]?.[INPUT_ACTION];
  return {
    text: (name) => stateOf(name)?.value ?? "",
    picks(name) {
      const state = stateOf(name);
      const selected = state?.selected_options ?? [state?.selected_option];
      return selected.flatMap((each) => (/^\d+$/.test(each?.value ?? "") ? [Number(each?.value)] : []));
    },
  };
}

export function input(
  target: Target,
  name: string,
  label: string,
  element: InputBlockElement,
  { optional = false, hint = "" } = {},
): InputBlock {
  return {
    type: "input",
    block_id: blockId(target, name),
    label: plain(brief(label, SLACK.label)),
    element: { ...element, action_id: INPUT_ACTION },
    optional,
    ...(hint.trim() && { hint: plain(brief(hint, SLACK.label)) }),
  };
}

export const NOTE = "note";

export const textArea = (more?: Partial<PlainTextInput>): PlainTextInput => ({
  type: "plain_text_input",
  multiline: true,
  max_length: SLACK.input,
  ...more,
});

/** An option's value is its position: a label can be longer than a value may be. */
export const option = (label: string, position: number): PlainTextOption => ({
  text: plain(brief(label, SLACK.option)),
  value: String(position),
});

export const numberedOption = (label: string, position: number) =>
  option(`${position + 1}. ${label}`, position);
