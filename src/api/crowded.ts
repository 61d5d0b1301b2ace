import { MAX } from "../wire/bounds.ts";

const [QUOTE, BACKSLASH, COMMA, BRACKET, BRACE] = Buffer.from('"\\,[{');

/**
 * Whether JSON is sure to hold too many values, without parsing it: a megabyte of brackets would take the parser
 * thirty times that in memory, and hold up every other caller. No value brings more than one comma and one bracket.
 */
export function isCrowded(json: Buffer) {
  const most = 2 * MAX.bodyValues;
  if (json.length <= most) return false;
  let marks = 0;
  let isInString = false;
  for (let at = 0; at < json.length && marks <= most; at++) {
    const byte = json[at];
    if (byte === BACKSLASH) at++;
    else if (byte === QUOTE) isInString = !isInString;
    else if (!isInString && (byte === COMMA || byte === BRACKET || byte === BRACE)) marks++;
  }
  return marks > most;
}
