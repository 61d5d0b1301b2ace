import type { BlockOf } from "../../src/wire/blocks.ts";
import { bold, literal, paragraph, preformatted, richText } from "../elements.ts";

// Matched as a pair, since a removed line that starts with "-- " looks like the first alone.
const FILE_HEADING = /^--- .*\r?\n\+\+\+ .*\r?\n(?=@@)/gm;

export function drawDiff({ text }: BlockOf<"diff">) {
  const hunks = `\n${text.replace(FILE_HEADING, "")}`;
  const linesWith = (sign: string) => hunks.split(`\n${sign}`).length - 1;
  const size = literal(`  +${linesWith("+")} −${linesWith("-")}`);
  return [richText(paragraph(bold("Diff"), size), preformatted(text, "diff"))];
}
