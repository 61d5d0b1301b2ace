import type { TextObject } from "../block-kit/composition.ts";
import { parseMrkdwn } from "../block-kit/mrkdwn.ts";
import type { Inline, RichTextPart } from "../block-kit/rich-text.ts";
import { formatDate } from "./dates.ts";
import { h } from "./dom.ts";
import type { Child } from "./dom.ts";
import { emoji, nameOf } from "./names.ts";
import { addressOf } from "./place.ts";

const STYLE_TAGS = [
  ["code", "code"],
  ["bold", "b"],
  ["italic", "i"],
  ["strike", "s"],
  ["underline", "u"],
] as const;
const PERMALINK = new RegExp(`^http://127\\.0\\.0\\.1:${location.port}/archives/(\\w+)/p(\\d+)(\\d{6})$`);
const DIFF_LINES: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

export function drawText(text: TextObject | undefined): Child[] {
  if (!text) return [];
  if (text.type === "plain_text") return [text.emoji === false ? text.text : withEmoji(text.text)];
  return parseMrkdwn(text.text).map((inline) =>
    drawInline(
      inline.type === "text" && !inline.style?.code ? { ...inline, text: withEmoji(inline.text) } : inline,
    ),
  );
}

export function drawRichText(parts: RichTextPart[]): HTMLElement {
  return h("div.rich-text", {}, ...parts.map(drawPart));
}

export function isWebAddress(url: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(url);
}

export function drawLink(url: string, label: string): HTMLElement {
  if (!isWebAddress(url)) return h("span", {}, label);
  const [, channel, seconds, micros] = PERMALINK.exec(url) ?? [];
  // Followed within the page, so that the reader stays who they are.
  if (channel)
    return h("a", { href: addressOf({ channel, thread: `${seconds}.${micros}`, tab: "" }) }, label);
  return h("a", { href: url, title: url, target: "_blank", rel: "noreferrer" }, label);
}

function drawPart(part: RichTextPart): HTMLElement {
  const bordered = "border" in part && part.border ? "bordered" : "";
  switch (part.type) {
    case "rich_text_section":
      return h("div", {}, ...part.elements.map(drawInline));
    case "rich_text_quote":
      return h("blockquote", {}, ...part.elements.map(drawInline));
    case "rich_text_preformatted": {
      const code = part.elements.flatMap((inline) =>
        part.language === "diff" && inline.type === "text" ? drawDiff(inline.text) : [drawInline(inline)],
      );
      return h<"div">(`div.${bordered}`, {}, h("pre", { title: part.language }, ...code));
    }
    case "rich_text_list": {
      const { indent = 0, offset = 0 } = part;
      const entries = part.elements.map((entry) => h("li", {}, ...entry.elements.map(drawInline)));
      const list =
        part.style === "ordered" ? h("ol", { start: offset + 1 }, ...entries) : h("ul", {}, ...entries);
      list.classList.add(`level-${indent % 3}`);
      list.style.marginLeft = `${indent * 24}px`;
      return h<"div">(`div.${bordered}`, {}, list);
    }
  }
}

function drawDiff(diff: string): Child[] {
  return diff.split(/(?<=\n)/).map((line) => h("span", { className: DIFF_LINES[line.charAt(0)] }, line));
}

function drawInline(inline: Inline): Child {
  const style: Record<string, boolean | undefined> = inline.style ?? {};
  return STYLE_TAGS.reduce(
    (inner, [name, tag]) => (style[name] ? h(tag, {}, inner) : inner),
    unstyled(inline),
  );
}

function unstyled(inline: Inline): Child {
  switch (inline.type) {
    case "text":
      return inline.text;
    case "link":
      return drawLink(inline.url, inline.text ?? inline.url);
    case "emoji":
      return emoji(inline.name);
    case "user":
      return h("span.mention", {}, `@${nameOf(inline.user_id)}`);
    case "usergroup":
      return h("span.mention", {}, `@${nameOf(inline.usergroup_id)}`);
    case "channel":
      return h("span.mention", {}, `#${nameOf(inline.channel_id)}`);
    case "broadcast":
      return h("span.mention.broadcast", {}, `@${inline.range}`);
    case "date": {
      const date = new Date(inline.timestamp * 1000);
      return Number.isNaN(date.getTime()) ? inline.fallback : formatDate(date, inline.format);
    }
  }
}

function withEmoji(text: string): string {
  return text.replace(/:([\w+-]+):/g, (_whole, name: string) => emoji(name));
}
