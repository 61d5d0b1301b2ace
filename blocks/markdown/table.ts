import type { RichTextBlockElement } from "@slack/types";
import type { Token } from "markdown-it";
import { list, literal, paragraph, preformatted } from "../elements.ts";
import { append, drawInline, type Inline } from "./inline.ts";

/** A wider grid wraps, and its columns no longer line up. */
const WIDEST_GRID = 60;
const GAP = "  ";

type Cell = Inline[];

const wordsOf = (cell: Cell = []) => cell.map((element) => element.text).join("");

const cellsIn = (line: string) =>
  line
    .replace(/^[\s>]*\|?/, "")
    .trimEnd()
    .replace(/(?<!\\)\|$/, "")
    .split(/(?<!\\)\|/).length;

/**
 * Slack's table block is not allowed in a modal, so a table is rich text: a grid if it is narrow, else
 * one entry per row. `tokens` run from the table's opening to its close.
 */
export function drawTable(tokens: Token[], source: string[]): RichTextBlockElement {
  const rows: Cell[][] = [];
  const alignsRight: boolean[] = [];
  for (const token of tokens) {
    if (token.type === "tr_open") rows.push([]);
    else if (token.type === "th_open") alignsRight.push(token.attrGet("style") === "text-align:right");
    else if (token.type === "inline") rows.at(-1)?.push(drawInline(token.children ?? []));
  }
  // Markdown drops the cells of a row that has more than the heading.
  if (source.slice(2).some((line) => cellsIn(line) > alignsRight.length))
    return preformatted(source.join("\n"));
  return grid(rows, alignsRight) ?? entries(rows);
}

function grid(rows: Cell[][], alignsRight: boolean[]): RichTextBlockElement | undefined {
  const needsStyle = rows.flat(2).some((element) => element.type === "link" || element.style?.strike);
  const widths = alignsRight.map((_, column) =>
    Math.max(1, ...rows.map((row) => wordsOf(row[column]).length)),
  );
  if (needsStyle || widths.reduce((sum, width) => sum + width + GAP.length, 0) > WIDEST_GRID)
    return undefined;

  const lines = rows.map((row) =>
    widths
      .map((width, column) => wordsOf(row[column])[alignsRight[column] ? "padStart" : "padEnd"](width))
      .join(GAP)
      .trimEnd(),
  );
  lines.splice(1, 0, widths.map((width) => "─".repeat(width)).join(GAP));
  return preformatted(lines.join("\n"));
}

function entries([heading = [], ...rows]: Cell[][]): RichTextBlockElement {
  const entry = (row: Cell[], names: Cell[]) => {
    const elements: Inline[] = [];
    for (const [column, cell] of row.entries()) {
      if (cell.length === 0) continue;
      const name = names[column] ?? [];
      if (elements.length > 0) append(elements, [literal("\n")]);
      append(
        elements,
        name.map((element) => ({ ...element, style: { ...element.style, bold: true } })),
      );
      append(elements, name.length > 0 ? [literal(": "), ...cell] : cell);
    }
    return paragraph(...(elements.length > 0 ? elements : [literal(" ")]));
  };
  const unusedNames = heading.filter(
    (name, column) => name.length > 0 && rows.every((row) => !row[column]?.length),
  );
  const items = rows.map((row) => entry(row, heading));
  if (unusedNames.length > 0 || rows.length === 0) items.push(entry(unusedNames, []));
  return list("bullet", items);
}
