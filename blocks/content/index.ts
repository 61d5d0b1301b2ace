import { type Block, isKnownBlock } from "../../src/wire/blocks.ts";
import type { UnknownPart } from "../../src/wire/reading.ts";
import { literal, paragraph, richText } from "../elements.ts";
import type { Part } from "../paging.ts";
import { brief } from "../text.ts";
import { drawCode } from "./code.ts";
import { drawDiff } from "./diff.ts";
import { drawImage } from "./image.ts";
import { drawLink } from "./link.ts";
import { drawMarkdown } from "./markdown.ts";

export const needsNewerAskwire = (purpose: string, { type }: UnknownPart) =>
  richText(paragraph(literal(`⚠️ A newer Askwire is needed to ${purpose} (${brief(type, 40)}).`)));

export function drawBlock(block: Block | UnknownPart): readonly Part[] {
  if (!isKnownBlock(block)) return [needsNewerAskwire("show this part", block)];
  switch (block.type) {
    case "markdown":
      return drawMarkdown(block);
    case "link":
      return drawLink(block);
    case "code":
      return drawCode(block);
    case "diff":
      return drawDiff(block);
    case "image":
      return drawImage(block);
  }
}
