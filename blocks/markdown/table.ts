import type { RichTextBlockElement } from "@slack/types";
import type { Token } from "markdown-it";
import { list, literal, paragraph, preformatted } from "../elements.ts";
import { append, drawInline, type Inline } from "./inline.ts";

/** A wider grid wraps, and its columns no longer line up. */
const WIDEST_GRID = 60;
/** A longer heading is not repeated in each entry. */
const LONGEST_NAME = 40;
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
 * Undefined if a row has more cells than the heading, since Markdown drops them.
 */
export function drawTable(tokens: Token[], source: string[]): RichTextBlockElement | undefined {
  const rows: Cell[][] = [];
  const alignsRight: boolean[] = [];
  for (const token of tokens) {
    if (token.type === "tr_open") rows.push([]);
    else if (token.type === "th_open") alignsRight.push(token.attrGet("style") === "text-align:right");
    else if (token.type === "inline") rows.at(-1)?.push(drawInline(token.children ?? []));
  }
  if (source.slice(2).some((line) => cellsIn(line) > alignsRight.length)) return undefined;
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

const emboldened = (cell: Cell): Cell =>
  cell.map((part) => ({ ...part, style: { ...part.style, bold: true } }));

function entry(cells: Cell[], gap: string) {
  const elements: Inline[] = [];
  for (const cell of cells) append(elements, elements.length > 0 ? [literal(gap), ...cell] : cell);
  return paragraph(...(elements.length > 0 ? elements : [literal(" ")]));
}

const orDash = (cell: Cell) => (cell.length > 0 ? cell : [literal("–")]);

function entries([heading = [], ...rows]: Cell[][]): RichTextBlockElement {
  const names = heading.map(emboldened);
  const repeatsNames =
    rows.length > 0 && names.every((name) => name.length <= 2 && wordsOf(name).length <= LONGEST_NAME);
  if (!repeatsNames)
    return list(
      "bullet",
      [names, ...rows].map((row) => entry(row.map(orDash), "  │  ")),
    );

  const named = (cell: Cell, column: number) => {
    const name = names[column] ?? [];
    return name.length > 0 ? [...name, literal(": "), ...orDash(cell)] : cell;
  };
  return list(
    "bullet",
    rows.map((row) =>
      entry(
        row.map(named).filter((cell) => cell.length > 0),
        "\n",
      ),
    ),
  );
}
