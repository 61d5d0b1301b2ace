import { type Finding, MASK_CHARACTER } from "./finding.ts";
import { findPrivateKeys } from "./private-keys.ts";
import { findTokens } from "./tokens.ts";
import { findUrlPasswords } from "./url-passwords.ts";

const MASK_LENGTH = 8;

/** One list of runs for each credential. */
const findAll = (text: string): Finding[][] => [
  ...findPrivateKeys(text),
  ...findTokens(text).map((token) => [token]),
  ...findUrlPasswords(text),
];

/** The kind of a credential in the text, such as "a GitHub token". Never its value. */
export const findCredential = (text: string): string | undefined => findAll(text)[0]?.[0]?.kind;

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

function applyMasks(text: string, credentials: Finding[][]) {
  const runs = credentials
    .flatMap((parts, credential) => parts.map(({ start, end }) => ({ start, end, credential })))
    .sort((a, b) => a.start - b.start);
  const counted = new Set<number>();
  let shown = "";
  let position = 0;
  for (const { start, end, credential } of runs) {
    // Two rules can find the same credential.
    if (start >= position) {
      const length = Array.from(text.slice(start, Math.min(end, start + 2 * MASK_LENGTH))).length;
      shown += text.slice(position, start) + MASK_CHARACTER.repeat(Math.min(length, MASK_LENGTH));
      counted.add(credential);
    }
    position = Math.max(position, end);
  }
  return { text: shown + text.slice(position), masked: counted.size };
}
