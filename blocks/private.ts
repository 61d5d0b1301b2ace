import { actions, sendNowButton, undoButton, viewAllButton } from "./controls.ts";
import type { Message } from "./elements.ts";
import { line } from "./line.ts";
import type { ItemView } from "./view.ts";

const BUTTONS = { undo: undoButton, "send-now": sendNowButton, "view-all": viewAllButton };

interface PrivateOptions {
  /** The ids in the message that are shown as names. */
  people?: string[];
  offer?: { view: ItemView; controls: (keyof typeof BUTTONS)[] };
}

/** A notice that only one person sees. */
export function renderPrivate(message: string, { people = [], offer }: PrivateOptions = {}): Message {
  const { text, blocks } = line(message, people);
  if (!offer) return { text, blocks };
  const buttons = offer.controls.map((control) => BUTTONS[control](offer.view));
  return { text, blocks: [...blocks, ...actions(offer.view, buttons)] };
}
