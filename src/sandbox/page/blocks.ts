import type { Block } from "../block-kit/blocks.ts";
import type { Image } from "../block-kit/elements.ts";
import { drawControl } from "./controls.ts";
import type { Host } from "./controls.ts";
import { h } from "./dom.ts";
import { drawLink, drawRichText, drawText } from "./text.ts";

export function drawBlocks(blocks: Block[], host: Host): HTMLElement {
  return h("div.blocks", {}, ...blocks.map((block) => drawBlock(block, host)));
}

function drawBlock(block: Block, host: Host): HTMLElement {
  switch (block.type) {
    case "header":
      return h<"h3">(`h3.header.size-${block.level ?? 2}`, {}, ...drawText(block.text));
    case "section": {
      const { text, fields, accessory } = block;
      const cells = fields?.map((field) => h("div", {}, ...drawText(field)));
      return h(
        "div.section",
        {},
        h("div.text", {}, ...drawText(text), cells && h("div.fields", {}, ...cells)),
        accessory &&
          (accessory.type === "image" ? drawImage(accessory) : drawControl(accessory, host, block.block_id)),
      );
    }
    case "context":
      return h(
        "div.context",
        {},
        ...block.elements.map((part) =>
          part.type === "image" ? drawImage(part) : h("span.text", {}, ...drawText(part)),
        ),
      );
    case "actions":
      return h(
        "div.actions",
        {},
        ...block.elements.map((element) => drawControl(element, host, block.block_id)),
      );
    case "input": {
      const error = h("p.error", { role: "alert" });
      error.dataset.block = block.block_id;
      return h(
        "div.input",
        {},
        h("div.label", {}, ...drawText(block.label), block.optional && h("small", {}, " (optional)")),
        drawControl(block.element, host, block.block_id, block.label.text),
        error,
        block.hint && h("p.hint", {}, ...drawText(block.hint)),
      );
    }
    case "divider":
      return h("hr");
    case "image":
      return h("figure", {}, block.title && h("figcaption", {}, ...drawText(block.title)), drawImage(block));
    case "rich_text":
      return drawRichText(block.elements);
    case "markdown":
      return h("div.text", {}, block.text);
    case "table":
      return drawTable(block);
  }
}

function drawTable({ rows, column_settings: columns = [] }: Extract<Block, { type: "table" }>): HTMLElement {
  const drawn = rows.map((row, index) => {
    const cells = row.map((cell, column) => {
      const { align = "left", is_wrapped } = columns[column] ?? {};
      const content = cell.type === "rich_text" ? drawRichText(cell.elements) : cell.text;
      return h(index === 0 ? "th" : "td", { className: `${align} ${is_wrapped ? "wrapped" : ""}` }, content);
    });
    return h("tr", {}, ...cells);
  });
  return h("div.table", {}, h("table", {}, ...drawn));
}

/** The page asks no other server for anything, so an image by URL is drawn as a frame that links to it. */
function drawImage({ slack_file: file, image_url: url = "", alt_text: alt }: Image): HTMLElement {
  if (!file) return h("span.remote-image", { title: "The sandbox fetches no images." }, drawLink(url, alt));
  const id = "id" in file ? file.id : (file.url.split("/").at(-1) ?? "");
  return h("img", { src: `/files/${encodeURIComponent(id)}`, alt });
}
