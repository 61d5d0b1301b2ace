import type { ActionsBlock, ActionsBlockElement, Button } from "@slack/types";
import { plain } from "./elements.ts";
import type { ItemView } from "./view.ts";

/** Cards outlive releases. A control of another format is not guessed at. */
export const FORMAT = "askwire1";

const MODAL_KINDS = ["note", "other", "reply", "form", "all"] as const;
export type ModalKind = (typeof MODAL_KINDS)[number];

type Intent =
  | { do: "answer"; pick: string }
  | { do: "open"; modal: ModalKind; page?: number }
  | { do: "undo" }
  | { do: "send-now" }
  | { do: "retry" };

export type Control = { do: "nothing" } | ({ itemId: string; round: string } & Intent);

/** The action id of every select and input: changing one does nothing until it is submitted. */
export const INPUT_ACTION = `${FORMAT}:input`;

export type Target = Pick<ItemView, "id" | "round">;

export const writeTarget = ({ id, round }: Target) => `${id} ${round}`;

export function readTarget(text = "") {
  const [itemId, round, ...more] = text.split(" ");
  return itemId && round && more.length === 0 ? { itemId, round } : undefined;
}

export const readModalKind = (word?: string) => MODAL_KINDS.find((kind) => kind === word);

/** Slack keeps what was typed or selected for as long as a block's id stays, so a new round clears it. */
export const blockId = ({ id, round }: Target, name: string | number) => `${id}:${round}:${name}`;

export function button(target: Target, label: string, intent: Intent, style?: Button["style"]): Button {
  return {
    type: "button",
    text: plain(label),
    action_id: [FORMAT, intent.do, ...argumentsOf(intent)].join(":"),
    value: writeTarget(target),
    ...(style && { style }),
  };
}

function argumentsOf(intent: Intent) {
  if (intent.do === "answer") return [intent.pick];
  if (intent.do !== "open") return [];
  return intent.page === undefined ? [intent.modal] : [intent.modal, intent.page];
}

export const viewAllButton = (target: Target, style?: Button["style"]) =>
  button(target, "View all", { do: "open", modal: "all" }, style);

export const undoButton = (target: Target) => button(target, "Undo", { do: "undo" });

export const sendNowButton = (target: Target) => button(target, "Send now", { do: "send-now" });

export const CONTROLS = "controls";

export const actions = (target: Target, elements: ActionsBlockElement[]): ActionsBlock[] =>
  elements.length > 0 ? [{ type: "actions", block_id: blockId(target, CONTROLS), elements }] : [];

/** Undefined for a control that is unknown, or of another format. */
export function readControl(action: {
  action_id: string;
  block_id?: string;
  value?: string;
}): Control | undefined {
  if (action.action_id === INPUT_ACTION) return { do: "nothing" };
  const [format, verb, first, second] = action.action_id.split(":");
  const target = readTarget(action.value);
  if (format !== FORMAT || !target) return undefined;
  if (verb === "undo" || verb === "send-now" || verb === "retry") return { ...target, do: verb };
  if (verb === "answer" && first) return { ...target, do: verb, pick: first };
  const modal = readModalKind(first);
  if (verb !== "open" || !modal) return undefined;
  if (second === undefined) return { ...target, do: verb, modal };
  return /^\d{1,6}$/.test(second) ? { ...target, do: verb, modal, page: Number(second) } : undefined;
}
