import type { KnownBlock, RichTextBlock, RichTextBlockElement, RichTextElement } from "@slack/types";
import { plain, section } from "./elements.ts";
import { SLACK } from "./limits.ts";
import type { Part, Picture } from "./paging.ts";
import { startOf } from "./text.ts";

/** Each step down asks less of Slack. All three show the same words. */
export type Detail = "full" | "linked-images" | "plain";

export interface Drawing {
  detail?: Detail;
  /** Slack's file id for each of our uploads. */
  files?: Record<string, string>;
}

export function draw(parts: readonly Part[], { detail = "full", files = {} }: Drawing = {}): KnownBlock[] {
  return parts.flatMap((part) => {
    if (part.type !== "picture" && part.type !== "rich_text") return [part];
    const image = part.type === "picture" && detail === "full" && drawPicture(part, files);
    if (image) return [image];
    const text = part.type === "picture" ? part.standIn : part;
    return detail === "plain" ? plainSections(text) : [text];
  });
}

function drawPicture({ alt, source }: Picture, files: Record<string, string>): KnownBlock | undefined {
  const image = { type: "image", alt_text: alt, title: plain(alt) } as const;
  if ("url" in source) return { ...image, image_url: source.url };
  const id = Object.hasOwn(files, source.fileId) && files[source.fileId];
  return id ? { ...image, slack_file: { id } } : undefined;
}

function plainSections(block: RichTextBlock): KnownBlock[] {
  const sections: KnownBlock[] = [];
  let rest = block.elements.map(plainLines).join("\n");
  while (rest) {
    const text = startOf(rest, SLACK.text);
    if (text.trim()) sections.push(section(plain(text)));
    rest = rest.slice(text.length);
  }
  return sections;
}

function plainLines(element: RichTextBlockElement): string {
  if (element.type !== "rich_text_list") {
    return (element.type === "rich_text_quote" ? "> " : "") + element.elements.map(plainWords).join("");
  }
  const offset = "offset" in element ? Number(element.offset) : 0;
  const indent = " ".repeat(element.indent ?? 0);
  return element.elements
    .map(
      (item, at) =>
        `${indent}${element.style === "ordered" ? `${offset + at + 1}.` : "•"} ${plainLines(item)}`,
    )
    .join("\n");
}

function plainWords(element: RichTextElement): string {
  if (element.type !== "text" && element.type !== "link") return "";
  const words =
    element.type === "link" && element.text !== element.url ? `${element.text} ${element.url}` : element.text;
  // Without its line, struck text would say the opposite of what was meant.
  return element.style?.strike ? `~~${words}~~` : (words ?? "");
}
