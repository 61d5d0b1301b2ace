import { diffArrays } from "diff/lib/diff/array.js";
import type { Block } from "../../wire/blocks.ts";
import { MAX } from "../../wire/bounds.ts";
import type { Response } from "../../wire/responses.ts";
import { outline } from "./outline.ts";

// A runtime's own prompts as cards. Nothing here knows which runtime asks.

export interface Card {
  title: string;
  blocks: Block[];
  response: Response;
}

export interface Question {
  question: string;
  /** A few words on the topic. */
  header?: string;
  options: { label: string; description?: string; preview?: string }[];
  multiple?: boolean;
}

/** Past this many changed lines, finding the shortest diff is slower than it is worth. */
const MAX_EDITS = 400;

const fits = (text: string, max: number) => text.length <= 2 * max && Array.from(text).length <= max;

/** A title is never cut: half a credential would escape masking. The blocks say everything either way. */
export const titleOr = (wanted: string, fallback: string) =>
  fits(wanted, MAX.title) && /^[^\r\n]*\S[^\r\n]*$/.test(wanted) ? wanted : fallback;

export const codeBlock = (text: string, language?: string): Block => ({ type: "code", text, language });

/** Every line of both texts, changed or not. */
export function diffBlock(before: string, after: string): Block {
  const [old, next] = [before, after].map((text) => (text ? text.split("\n") : []));
  const changes = diffArrays(old ?? [], next ?? [], { maxEditLength: MAX_EDITS }) ?? [
    { removed: true, added: false, value: old ?? [] },
    { removed: false, added: true, value: next ?? [] },
  ];
  const lines = changes.flatMap(({ added, removed, value }) =>
    value.map((line) => (added ? "+" : removed ? "-" : " ") + line),
  );
  return { type: "diff", text: lines.join("\n") };
}

/** Named values, such as a tool's arguments. No block where there are none. */
export function detailBlocks(details: unknown): Block[] {
  const text = outline(details);
  return text ? [codeBlock(text)] : [];
}

export const approvalCard = (title: string, blocks: Block[]): Card => ({
  title,
  blocks,
  response: { type: "approval" },
});

/** A choice, or a free answer where the question has no options. */
export function questionCard({ question, header, options, multiple }: Question): Card {
  const title = titleOr(question, titleOr(header ?? "", "A question"));
  const blocks: Block[] = title === question ? [] : [{ type: "markdown", text: question }];
  if (options.length === 0) return { title, blocks, response: { type: "text" } };

  const choices = options.map(({ label, description = "", preview }) => {
    const isShort = fits(description, MAX.detail);
    const more = [!isShort && description, preview].filter(Boolean).join("\n\n");
    if (more) blocks.push(codeBlock(`${label}\n\n${more}`));
    return { label, detail: (isShort && description) || undefined };
  });
  return { title, blocks, response: { type: "choice", options: choices, multiple: multiple || undefined } };
}
