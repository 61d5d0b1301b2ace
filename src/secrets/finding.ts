/** A run of text to mask, and what it belongs to, as in "a GitHub token". */
export interface Finding {
  kind: string;
  start: number;
  end: number;
  /** A later line of a key, or a later part of a password, which is not counted again. */
  continues?: boolean;
}

export const MASK_CHARACTER = "•";

const WORD = /(?<![A-Za-z\d])(?:[a-z]{2,24}|[A-Z]{2,12}|[a-z]{0,12}(?:[A-Z][a-z]{2,12}){1,5})(?![A-Za-z\d])/g;

/** Words, such as a path or `your-token-here`, tell a reader something, so they are never masked. */
export function readsAsWords(run: string) {
  const words = run.match(WORD) ?? [];
  return words.length >= 2 && words.join("").length * 2 >= run.length;
}

/** Whether a value with no vendor's prefix was generated: it keeps changing between case and digits. */
export function looksGenerated(run: string) {
  const sample = run.slice(0, 100);
  const changes = sample.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return changes * (/\d/.test(sample) ? 6 : 4) >= sample.length && !readsAsWords(run);
}
