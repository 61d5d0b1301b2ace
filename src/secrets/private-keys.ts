import { type Finding, MASK_CHARACTER, readsAsWords } from "./finding.ts";

/** The marker and what follows it, up to the next marker. A key that was cut short has none. */
const KEY_BLOCK = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[^]){40,}/g;

/** Leaves out the `n` of an escaped newline, a diff's `+`, and a `/` that would make this an absolute path. */
const BASE64_RUN = /(?<!\\)[A-Za-z0-9][A-Za-z0-9+/]{15,}={0,2}/g;

/** Room for headers such as `DEK-Info`, indentation and quotes between two lines of one key. */
const MAX_GAP = 200;
const MIN_FIRST_LINE = 40;

/** Two in five base64 characters are capitals. Commands and paths, which fit the same alphabet, have few. */
const isKeyMaterial = (run: string) =>
  run.replace(/[^A-Z]+/g, "").length * 8 >= run.length && !readsAsWords(run);

/** Finds keys line by line, so that whatever else stands between the markers stays in view. */
export function findPrivateKeys(text: string): Finding[] {
  if (!text.includes("PRIVATE KEY")) return [];
  return [...text.matchAll(KEY_BLOCK)].flatMap((block) => linesOfKey(block[0], block.index));
}

function linesOfKey(block: string, offset: number) {
  const lines: Finding[] = [];
  let end = 0;
  for (const { 0: run, index } of block.matchAll(BASE64_RUN)) {
    if (index - end > MAX_GAP) break;
    // This key is masked already, and what follows it is not its first line.
    if (lines.length === 0 && block.slice(0, index).includes(MASK_CHARACTER)) break;
    if ((lines.length === 0 && run.length < MIN_FIRST_LINE) || !isKeyMaterial(run)) continue;
    end = index + run.length;
    lines.push({
      kind: "a private key",
      start: offset + index,
      end: offset + end,
      continues: lines.length > 0,
    });
  }
  return lines;
}
