import type { Block } from "./blocks.ts";
import type { Interactive } from "./elements.ts";
import { shown, textOf } from "./visible-text.ts";
import type { Readable } from "./visible-text.ts";
import { interactivesOf } from "./walk.ts";

export interface Control {
  /** A button's text, an input's label, or a menu's placeholder. */
  label: string;
  blockId: string;
  actionId: string;
  block: Block;
  element: Interactive;
}

/** A label, with or without its trailing "…"; a label after some text, where it repeats; or exact ids. */
export type ControlQuery = string | { label: string; after: string } | { blockId: string; actionId: string };

/** What the caller asked for is not something that a person could do. */
export class ImpossibleAction extends Error {}

export function controlsOf({ blocks = [] }: Readable): Control[] {
  return blocks.flatMap((block) =>
    interactivesOf(block).map((element) => ({
      label: labelOf(block, element),
      blockId: block.block_id ?? "",
      actionId: element.action_id ?? "",
      block,
      element,
    })),
  );
}

/** The labels of all controls, in order, without a trailing "…". */
export function labelsOf(surface: Readable): string[] {
  return controlsOf(surface).map((control) => bare(control.label));
}

export function findControl(surface: Readable, query: ControlQuery): Control {
  const [control, another] = matchingControls(surface, query);
  if (control && !another) return control;
  const problem = control ? "More than one control matches" : "No control matches";
  throw new ImpossibleAction(
    `${problem} ${JSON.stringify(query)}. The controls are ${JSON.stringify(labelsOf(surface))}.`,
  );
}

export function matchingControls(surface: Readable, query: ControlQuery): Control[] {
  const controls = controlsOf(surface);
  if (typeof query === "string") {
    const exact = controls.filter(({ label }) => label === query);
    return exact.length > 0 ? exact : controls.filter(({ label }) => bare(label) === bare(query));
  }
  if ("blockId" in query) {
    return controls.filter(
      ({ blockId, actionId }) => blockId === query.blockId && actionId === query.actionId,
    );
  }
  const { blocks = [] } = surface;
  const start = blocks.findIndex((block) => textOf({ blocks: [block] }).includes(query.after));
  return start < 0 ? [] : matchingControls({ blocks: blocks.slice(start) }, query.label).slice(0, 1);
}

function labelOf(block: Block, element: Interactive): string {
  if (block.type === "input") return block.label.text;
  if (element.type === "button") return element.text.text;
  return ("placeholder" in element && shown(element.placeholder)) || element.type;
}

function bare(label: string): string {
  return label.replace(/\s*…$/, "");
}
