import type { Block } from "./blocks.ts";
import type { Option } from "./composition.ts";
import type { Image, Interactive } from "./elements.ts";

function elementsOf(block: Block) {
  if (block.type === "actions" || block.type === "context") return block.elements;
  if (block.type === "input") return [block.element];
  if (block.type === "image") return [block];
  return block.type === "section" && block.accessory ? [block.accessory] : [];
}

export function interactivesOf(block: Block): Interactive[] {
  return elementsOf(block).filter(
    (element) => element.type !== "image" && element.type !== "mrkdwn" && element.type !== "plain_text",
  );
}

export function imagesOf(block: Block): Image[] {
  return elementsOf(block).filter((element) => element.type === "image");
}

export function optionsOf(element: Interactive): Option[] {
  if ("option_groups" in element && element.option_groups) {
    return element.option_groups.flatMap((group) => group.options);
  }
  return ("options" in element && element.options) || [];
}
