import type {
  AnyBlock,
  ContextBlock,
  HeaderBlock,
  MrkdwnElement,
  PlainTextElement,
  RichTextBlock,
  RichTextBlockElement,
  RichTextElement,
  RichTextList,
  RichTextPreformatted,
  RichTextSection,
  RichTextText,
  SectionBlock,
} from "@slack/types";
import { visible } from "./text.ts";

export interface Message {
  text: string;
  blocks: AnyBlock[];
}

export type Style = RichTextText["style"];

export const plain = (text: string): PlainTextElement => ({ type: "plain_text", text, emoji: false });

/** Only for Askwire's own words: mentions are live here, and `*`, `_` and `~` cannot be escaped. */
export const mrkdwn = (text: string): MrkdwnElement => ({ type: "mrkdwn", text, verbatim: true });

export const header = (text: string): HeaderBlock => ({ type: "header", text: plain(text) });

export const section = (text: PlainTextElement | MrkdwnElement): SectionBlock => ({
  type: "section",
  text,
  expand: true,
});

export const context = (...elements: (PlainTextElement | MrkdwnElement)[]): ContextBlock => ({
  type: "context",
  elements,
});

/** Anybody's text, shown to the letter. */
export const literal = (text: string, style?: Style): RichTextText =>
  style ? { type: "text", text: visible(text), style } : { type: "text", text: visible(text) };

export const bold = (text: string) => literal(text, { bold: true });

export const paragraph = (...elements: RichTextElement[]): RichTextSection => ({
  type: "rich_text_section",
  elements,
});

export const list = (style: RichTextList["style"], elements: RichTextSection[]): RichTextList => ({
  type: "rich_text_list",
  style,
  elements,
});

export const quote = (text: string): RichTextBlockElement => ({
  type: "rich_text_quote",
  elements: [literal(text)],
});

export const preformatted = (code: string, language?: string): RichTextPreformatted => ({
  type: "rich_text_preformatted",
  elements: [literal(code)],
  ...(language && { language }),
});

export const richText = (...elements: RichTextBlockElement[]): RichTextBlock => ({
  type: "rich_text",
  elements,
});

/** Shown in each reader's own time zone. */
export function localTime(at: number, format = "{date_short_pretty} at {time}") {
  const fallback = `${new Date(at).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  return `<!date^${Math.floor(at / 1000)}^${format}|${fallback}>`;
}
