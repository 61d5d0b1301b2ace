import { findCredential } from "../../secrets/mask.ts";
import type { Block } from "../../wire/blocks.ts";
import { MAX } from "../../wire/bounds.ts";
import { Refusal } from "../../wire/refusals.ts";
import type { Card } from "./cards.ts";

const tooLarge = (why: string) => new Refusal("too_large", `It cannot be shown whole in Slack: ${why}.`);
const TOO_LONG = tooLarge(`a card takes ${MAX.blocks} blocks of ${MAX.blockText} characters`);

/** Whole lines only: a break that the text does not have would change what it seems to say. */
function partsOf(text: string) {
  if (text.length > 2 * MAX.blocks * MAX.blockText) return TOO_LONG;
  const parts: string[] = [];
  let part = "";
  let length = 0;
  for (const line of text.split(/(?<=\n)/)) {
    const added = Array.from(line).length;
    if (added > MAX.blockText) return tooLarge(`it has a line of over ${MAX.blockText} characters`);
    if (length + added > MAX.blockText) {
      parts.push(part);
      [part, length] = ["", 0];
    }
    part += line;
    length += added;
  }
  // The server screens each block alone, so it could miss a key that spans two, or the command that runs a mask.
  const credential = parts.length > 0 && findCredential(text);
  if (credential) return tooLarge(`it needs several blocks and holds ${credential}`);
  return [...parts, part];
}

/** Spreads long texts over several blocks. What still does not fit is refused, never cut. */
export function spread(card: Card): Card | Refusal {
  const blocks: Block[] = [];
  for (const block of card.blocks) {
    if (!("text" in block) || !block.text) blocks.push(block);
    else {
      const parts = partsOf(block.text);
      if (parts instanceof Refusal) return parts;
      blocks.push(...parts.map((text) => ({ ...block, text })));
    }
  }
  return blocks.length > MAX.blocks ? TOO_LONG : { ...card, blocks };
}
