import type { RichTextBlockElement } from "@slack/types";
import type { FieldValue, Reply } from "../src/wire/reply.ts";
import { bold, list, literal, paragraph, quote } from "./elements.ts";
import { writeNumber } from "./numbers.ts";

export const REPLY_WORDS: Record<Reply["reply"], { icon: string; word: string }> = {
  approved: { icon: "✅", word: "Approved" },
  declined: { icon: "⛔", word: "Declined" },
  done: { icon: "✅", word: "Done" },
  "not-done": { icon: "⛔", word: "Not done" },
  chose: { icon: "✅", word: "Chosen" },
  answered: { icon: "💬", word: "Answered" },
  submitted: { icon: "✅", word: "Submitted" },
  acknowledged: { icon: "👀", word: "Acknowledged" },
};

function valueText(value: FieldValue["value"]) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return typeof value === "number" ? writeNumber(value) : value;
}

/** What a reply holds besides its word: choices and values one per line, then the note. */
export function replyDetails({ choices = [], values = [], note }: Reply): RichTextBlockElement[] {
  const lines = [
    ...choices.map((label) => paragraph(bold(label))),
    ...values.map(({ label, value }) => paragraph(bold(label), literal(`: ${valueText(value)}`))),
  ];
  return [...(lines.length > 1 ? [list("bullet", lines)] : lines), ...(note?.trim() ? [quote(note)] : [])];
}

/** An item's default, in words that cannot be taken for a person's answer. */
export function defaultDetails(lead: string, reply: Reply): RichTextBlockElement[] {
  const details = replyDetails(reply);
  const [only] = details;
  const opening = literal(`${lead} `, { italic: true });
  if (reply.choices?.length === 1 && only?.type === "rich_text_section") {
    return [paragraph(opening, ...only.elements), ...details.slice(1)];
  }
  const speaksForItself = ["chose", "answered", "submitted"].includes(reply.reply) && only;
  const word = speaksForItself ? [] : [bold(REPLY_WORDS[reply.reply].word.toLowerCase())];
  return [paragraph(opening, ...word), ...details];
}
