import type { DividerBlock, RichTextBlock, RichTextBlockElement, RichTextList } from "@slack/types";
import { list, literal, richText } from "../elements.ts";
import { SLACK } from "../limits.ts";
import { append, type Inline } from "./inline.ts";

interface OpenList {
  style: RichTextList["style"];
  /** The number of the current item. */
  number: number;
  /** The number that the author wrote on the item before. */
  written?: number;
  /** Slack takes an `offset`, which its types leave out. */
  drawn?: RichTextList & { offset?: number };
}

const TASK = /^\[([ xX])\](?: |$)/;

/** Lays Markdown's nested containers out as Slack's flat run of sections, lists, quotes and code. */
export class Flow {
  readonly blocks: (RichTextBlock | DividerBlock)[] = [];
  quoteDepth = 0;
  #followsHeading = false;
  readonly #lists: OpenList[] = [];
  /** The text that the next paragraph continues, if nothing has come between. */
  #open: { elements: Inline[]; isItem: boolean; prefix: string } | undefined;

  get #last() {
    const block = this.blocks.at(-1);
    return block?.type === "rich_text" ? block.elements.at(-1) : undefined;
  }

  /** Ends the current run of text. */
  break() {
    if (this.#open?.elements.length === 0) this.#open.elements.push(literal(" "));
    this.#open = undefined;
  }

  add(element: RichTextBlockElement) {
    this.break();
    const canBorder = element.type === "rich_text_list" || element.type === "rich_text_preformatted";
    if (this.quoteDepth > 0 && canBorder) element.border = 1;
    const block = this.blocks.at(-1);
    if (block?.type === "rich_text") block.elements.push(element);
    else this.blocks.push(richText(element));
  }

  rule() {
    this.break();
    this.blocks.push({ type: "divider" });
  }

  text(inline: Inline[], { isHeading = false } = {}) {
    if (inline.length === 0) return;
    const followsBlock = !this.#open && this.#last !== undefined;
    const { elements, isItem, prefix } = this.#open ?? this.#startText();
    const [first] = inline;
    if (elements.length > 0) append(elements, [literal(isItem || this.#followsHeading ? "\n" : "\n\n")]);
    else if (isHeading && followsBlock) append(elements, [literal("\n")]);
    else if (isItem && first?.type === "text" && !first.style) {
      first.text = first.text.replace(TASK, (_, tick) => (tick === " " ? "☐ " : "☑ "));
    }
    if (prefix && elements.length === 0) append(elements, [literal(prefix)]);
    if (this.quoteDepth > 1) append(elements, [literal("› ".repeat(this.quoteDepth - 1))]);
    append(elements, inline);
    this.#followsHeading = isHeading;
  }

  #startText() {
    const elements: Inline[] = [];
    this.add({ type: this.quoteDepth > 0 ? "rich_text_quote" : "rich_text_section", elements });
    return (this.#open = { elements, isItem: false, prefix: "" });
  }

  openList(style: RichTextList["style"]) {
    this.#lists.push({ style, number: 0 });
  }

  closeList() {
    this.#lists.pop();
    this.break();
  }

  /** An item keeps the number written on it, since other text may refer to it. "1. 1. 1." counts up. */
  openItem(written: number) {
    const open = this.#lists.at(-1);
    if (!open) return;
    const next = open.number + 1;
    open.number = open.style === "bullet" || written === open.written ? next : written;
    open.written = written;
    const elements: Inline[] = [];
    // Slack cannot count from 0, so that item is a bullet with its number written out.
    const style = open.number === 0 ? "bullet" : open.style;
    if (open.drawn?.style !== style || open.drawn !== this.#last || open.number !== next) {
      const indent = Math.min(this.#lists.length - 1, SLACK.listIndent);
      const offset = style === "ordered" ? open.number - 1 : 0;
      open.drawn = list(style, []);
      if (indent > 0) open.drawn.indent = indent;
      if (offset > 0) open.drawn.offset = offset;
      this.add(open.drawn);
    }
    this.break();
    open.drawn.elements.push({ type: "rich_text_section", elements });
    this.#open = { elements, isItem: true, prefix: open.number === 0 ? "0. " : "" };
  }
}
