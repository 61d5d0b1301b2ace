import { type Finding, MASK_CHARACTER } from "./finding.ts";
import { findPrivateKeys } from "./private-keys.ts";
import { findTokens } from "./tokens.ts";
import { findUrlPasswords } from "./url-passwords.ts";

const MASK_LENGTH = 8;

const findAll = (text: string) => findPrivateKeys(text).concat(findTokens(text), findUrlPasswords(text));

/** The kind of a credential in the text, such as "a GitHub token". Never its value. */
export const findCredential = (text: string): string | undefined => findAll(text)[0]?.kind;

/** Replaces the secret part of each credential with bullets, and counts the credentials. Never lengthens. */
export function maskCredentials(text: string): { text: string; masked: number } {
  let result = { text, masked: 0 };
  // A mask can end a word, and so uncover a second token that was glued to the first.
  for (let found = findAll(text); found.length > 0; found = findAll(result.text)) {
    const next = applyMasks(result.text, found);
    result = { text: next.text, masked: result.masked + next.masked };
  }
  return result;
}

function applyMasks(text: string, findings: Finding[]) {
  const runs: Finding[] = [];
  for (const finding of findings.sort((a, b) => a.start - b.start)) {
    const last = runs.at(-1);
    // Two rules can find the same credential.
    if (last && finding.start < last.end) last.end = Math.max(last.end, finding.end);
    else runs.push(finding);
  }
  let shown = "";
  let position = 0;
  for (const { start, end } of runs) {
    shown += text.slice(position, start) + maskFor(text, start, end);
    position = end;
  }
  return { text: shown + text.slice(position), masked: runs.filter((run) => !run.continues).length };
}

const IN_AUTHORITY = /(?<=:\/\/+[^\s/?#]*)/y;

function maskFor(text: string, start: number, end: number) {
  const run = text.slice(start, end);
  const mask = MASK_CHARACTER.repeat(Math.min(run.replace(/[\uDC00-\uDFFF]/g, "").length, MASK_LENGTH));
  // Without the slash that ends its host, an address would name another host, or none.
  IN_AUTHORITY.lastIndex = start;
  return run.includes("/") && IN_AUTHORITY.test(text) ? `${mask}/` : mask;
}
