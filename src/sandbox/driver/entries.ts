import type { Option } from "../block-kit/composition.ts";
import { controlsOf, ImpossibleAction } from "../block-kit/controls.ts";
import type { Control } from "../block-kit/controls.ts";
import type { Interactive } from "../block-kit/elements.ts";
import { shown } from "../block-kit/visible-text.ts";
import type { Readable } from "../block-kit/visible-text.ts";
import { optionsOf } from "../block-kit/walk.ts";
import { codePoints, LIMITS } from "../limits.ts";
import type { Entered } from "../screen.ts";

/** An option's visible text, or its position from 0. */
export type OptionQuery = string | number;
/** Text or a number to type, options to pick, `true` to tick a lone checkbox, or `null` to clear. */
export type Value = string | number | boolean | OptionQuery[] | null;

type Entry = string | Option[];

/**
 * What one person has typed and picked on one surface. As in Slack's client, an entry outlives a
 * redraw exactly when its block and action ids do.
 */
export class Entries {
  readonly #entries = new Map<string, Entry>();

  set(control: Control, value: Value): void {
    this.#entries.set(keyOf(control), entryFor(control, value));
  }

  get(control: Control): Entry {
    return this.#entries.get(keyOf(control)) ?? initialEntry(control.element);
  }

  /** A control's part of `state.values`, and of its action. */
  stateOf(control: Control): object {
    const { type } = control.element;
    const entry = this.get(control);
    if (typeof entry === "string")
      return { type, value: entry || (type === "number_input" ? undefined : null) };
    if (type === "checkboxes" || type === "multi_static_select") return { type, selected_options: entry };
    return { type, selected_option: entry[0] ?? null };
  }

  values(surface: Readable): object {
    return byIds(surface, (control) => this.stateOf(control));
  }

  entered(surface: Readable): Entered {
    return byIds(surface, (control) => this.get(control));
  }

  /** Why Slack's client would not let this input be submitted. */
  complaint(control: Control): string | undefined {
    const { block, element } = control;
    const entry = this.get(control);
    if (block.type !== "input") return undefined;
    if (entry.length === 0) return block.optional ? undefined : "Please complete this required field.";
    return typeof entry === "string" ? typingComplaint(element, entry) : undefined;
  }
}

/** The first control that has all of these options. */
export function controlOffering(surface: Readable, wanted: OptionQuery[]): Control | undefined {
  return controlsOf(surface).find(({ element }) =>
    [0, ...wanted].every((query) => findOption(element, query)),
  );
}

function findOption(element: Interactive, query: OptionQuery): Option | undefined {
  const options = optionsOf(element);
  return typeof query === "number" ? options[query] : options.find((option) => shown(option.text) === query);
}

function byIds<State>(surface: Readable, read: (control: Control) => State) {
  const states: Record<string, Record<string, State>> = {};
  for (const control of controlsOf(surface)) {
    if (control.element.type === "button" || control.element.type === "overflow") continue;
    states[control.blockId] = { ...states[control.blockId], [control.actionId]: read(control) };
  }
  return states;
}

function entryFor({ element, label }: Control, value: Value): Entry {
  const options = optionsOf(element);
  if (element.type === "button") throw new ImpossibleAction(`"${label}" is a button.`);
  if (options.length === 0) {
    if (Array.isArray(value) || typeof value === "boolean")
      throw new ImpossibleAction(`"${label}" takes text.`);
    const text = String(value ?? "");
    return "multiline" in element && element.multiline ? text : text.replaceAll("\n", " ");
  }
  if (value === null || value === false) return [];
  const queries = value === true ? [...options.keys()] : [value].flat();
  const picked = queries.map((query) => {
    const option = findOption(element, query);
    if (option) return option;
    const offered = JSON.stringify(options.map(({ text }) => shown(text)));
    throw new ImpossibleAction(`"${label}" has no option ${JSON.stringify(query)}. It has ${offered}.`);
  });
  const several = element.type === "checkboxes" || element.type === "multi_static_select";
  const most = several ? ("max_selected_items" in element && element.max_selected_items) || Infinity : 1;
  if (picked.length > most) throw new ImpossibleAction(`"${label}" takes at most ${most} of its options.`);
  return [...new Set(picked)];
}

function initialEntry(element: Interactive): Entry {
  if ("initial_option" in element && element.initial_option) return [element.initial_option];
  if ("initial_options" in element && element.initial_options) return element.initial_options;
  if (optionsOf(element).length > 0) return [];
  return ("initial_value" in element && element.initial_value) || "";
}

function typingComplaint(element: Interactive, text: string): string | undefined {
  if (element.type === "plain_text_input") {
    const { min_length = 0, max_length = LIMITS.inputLength } = element;
    if (codePoints(text) < min_length) return `Enter at least ${min_length} characters.`;
    if (codePoints(text) > max_length) return `Enter at most ${max_length} characters.`;
  }
  if (element.type === "number_input") {
    if (!/^-?(\d+\.?\d*|\.\d+)$/.test(text)) return "Enter a number.";
    if (!element.is_decimal_allowed && text.includes(".")) return "Enter a whole number.";
    if (Number(text) < Number(element.min_value)) return `Enter at least ${element.min_value}.`;
    if (Number(text) > Number(element.max_value)) return `Enter at most ${element.max_value}.`;
  }
  if (element.type === "email_text_input" && !/^[^\s@]+@[^\s@]+$/.test(text))
    return "Enter an email address.";
  if (element.type === "url_text_input" && !URL.canParse(text)) return "Enter a link.";
  return undefined;
}

function keyOf({ blockId, actionId, element }: Control): string {
  return JSON.stringify([blockId, actionId, element.type]);
}
