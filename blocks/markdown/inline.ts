import type { RichTextLink, RichTextText } from "@slack/types";
import type { Token } from "markdown-it";
import { literal, type Style } from "../elements.ts";
import { link } from "../links.ts";

export type Inline = RichTextText | RichTextLink;

type Mark = "bold" | "italic" | "strike";
const MARKS = new Map<string, Mark>([
  ["strong", "bold"],
  ["em", "italic"],
  ["s", "strike"],
]);
const CODE = { code: true };

const attribute = (token: Token, name: string) => String(token.attrGet(name) ?? "");

/** A title is a tooltip elsewhere. Slack has none, so it is written out. */
function titleOf(token: Token): string {
  const title = attribute(token, "title");
  return title && ` “${title}”`;
}

const isBreak = (token: Token) => token.type === "softbreak" || token.type === "hardbreak";

/** A label is one run of one style. Only a strike is kept, as it changes the meaning. */
const wordsOf = (label: Token[]) =>
  label.map((token) => (isBreak(token) ? " " : token.tag === "s" ? token.markup : token.content)).join("");

/** Appends, joining unstyled neighbours. */
export function append(elements: Pick<Inline[], "at" | "push">, more: Inline[]) {
  for (const next of more) {
    const last = elements.at(-1);
    if (last?.type === "text" && next.type === "text" && !last.style && !next.style) last.text += next.text;
    else if (next.text) elements.push(next);
  }
}

/** An image in running text is a link to it: only an image block makes Slack fetch anything. */
const imageLink = (image: Token, alt: string, style: Style) =>
  link(attribute(image, "src"), `${alt ? `Image: ${alt}` : "Image"}${titleOf(image)}`, style);

function labelledLink(open: Token, label: Token[], around: Style): Inline[] {
  const style = label.length === 1 && label[0]?.type === "code_inline" ? { ...around, code: true } : around;
  const words = wordsOf(label);
  const address = open.info === "auto" ? words : attribute(open, "href");
  const images = label.filter((token) => token.type === "image");
  return [
    ...link(address, words + titleOf(open), style),
    ...images.flatMap((image) => [literal(" "), ...imageLink(image, "", around)]),
  ];
}

export function drawInline(tokens: Token[], base?: Style): Inline[] {
  const elements: Inline[] = [];
  const depth = { bold: 0, italic: 0, strike: 0 };
  let style = base;
  let opened: { token: Token; label: Token[] } | undefined;

  for (const token of tokens) {
    const mark = MARKS.get(token.tag);
    if (opened && token.type === "link_close") {
      append(elements, labelledLink(opened.token, opened.label, style));
      opened = undefined;
    } else if (opened) opened.label.push(token);
    else if (token.type === "link_open") opened = { token, label: [] };
    else if (mark) {
      depth[mark] += token.nesting;
      style = base;
      if (depth.bold) style = { ...style, bold: true };
      if (depth.italic) style = { ...style, italic: true };
      if (depth.strike) style = { ...style, strike: true };
    } else if (token.type === "image") append(elements, imageLink(token, token.content, style));
    else if (token.type === "code_inline")
      append(elements, [literal(token.content, style ? { ...style, ...CODE } : CODE)]);
    else if (isBreak(token)) append(elements, [literal("\n")]);
    else if (token.content) append(elements, [literal(token.content, style)]);
  }
  return elements;
}
