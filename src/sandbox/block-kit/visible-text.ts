import type { Block, Cell } from "./blocks.ts";
import type { TextObject } from "./composition.ts";
import { parseMrkdwn } from "./mrkdwn.ts";
import type { Inline, RichTextPart } from "./rich-text.ts";

/** A message, a private notice, a modal or a Home. */
export interface Readable {
  title?: TextObject;
  text?: string;
  blocks?: Block[];
}

/**
 * What a person reads, without markup and without the controls. A mention reads as its id, `@U1`.
 * Slack shows a message's `text` only where it has no blocks.
 */
export function textOf({ title, text = "", blocks = [] }: Readable): string {
  const lines = blocks.length > 0 ? blocks.flatMap(blockLines) : [inlineText(parseMrkdwn(text))];
  return [shown(title), ...lines].filter(Boolean).join("\n");
}

export function shown(text: TextObject | undefined): string {
  return text?.type === "mrkdwn" ? inlineText(parseMrkdwn(text.text)) : (text?.text ?? "");
}

function blockLines(block: Block): string[] {
  switch (block.type) {
    case "header":
      return [shown(block.text)];
    case "section":
      return [block.text, ...(block.fields ?? [])].map(shown);
    case "context":
      return [block.elements.map((part) => (part.type === "image" ? part.alt_text : shown(part))).join(" ")];
    case "input":
      return [shown(block.label), shown(block.hint)];
    case "image":
      return [shown(block.title), block.alt_text];
    case "rich_text":
      return block.elements.flatMap(partLines);
    case "markdown":
      return [block.text];
    case "table":
      return block.rows.map((row) => row.map(cellText).join(" | "));
    case "actions":
    case "divider":
      return [];
  }
}

function cellText(cell: Cell): string {
  return cell.type === "rich_text" ? cell.elements.flatMap(partLines).join("\n") : cell.text;
}

function partLines(part: RichTextPart): string[] {
  if (part.type !== "rich_text_list") return [inlineText(part.elements)];
  return part.elements.map((entry, index) => {
    const marker = part.style === "ordered" ? `${(part.offset ?? 0) + index + 1}.` : "•";
    return `${"  ".repeat(part.indent ?? 0)}${marker} ${inlineText(entry.elements)}`;
  });
}

function inlineText(inlines: Inline[]): string {
  return inlines.map(oneInline).join("");
}

function oneInline(inline: Inline): string {
  switch (inline.type) {
    case "text":
      return inline.text;
    case "link":
      return inline.text ?? inline.url;
    case "emoji":
      return `:${inline.name}:`;
    case "user":
      return `@${inline.user_id}`;
    case "usergroup":
      return `@${inline.usergroup_id}`;
    case "channel":
      return `#${inline.channel_id}`;
    case "broadcast":
      return `@${inline.range}`;
    case "date":
      return inline.fallback ?? String(inline.timestamp);
  }
}
