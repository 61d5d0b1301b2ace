import type { Finding } from "./finding.ts";

/** From `://` to the last `@` before the path. */
const USER_AND_PASSWORD = /(:\/\/[\w.~%+•@-]{0,256}:)([^\s/"<>]{1,256})@/g;

/** After these, text can be a command, a variable or the real host, and so must stay in view. */
const SYNTAX = /[$`;&|(){}[\]'\\?#]/;
const PLAIN_RUN = /[\p{L}\p{N}_.~%+=-]+/gu;
const PLACEHOLDER = /^(?:(?:my|your|db)?[_-]?(?:pass(?:word|wd)?|pwd?|token)|x+|\.+|%s|x-oauth-basic)$/i;

/** One list for each password: its plain runs, without the punctuation between them. */
export function findUrlPasswords(text: string): Finding[][] {
  if (!text.includes("://")) return [];
  const passwords: Finding[][] = [];
  for (const { 1: user = "", 2: written = "", index } of text.matchAll(USER_AND_PASSWORD)) {
    const password = maskablePart(written);
    if (PLACEHOLDER.test(password)) continue;
    const runs = Array.from(password.matchAll(PLAIN_RUN), (run) => {
      const start = index + user.length + run.index;
      return { kind: "a password in a URL", start, end: start + run[0].length };
    });
    if (runs.length > 0) passwords.push(runs);
  }
  return passwords;
}

function maskablePart(written: string) {
  // In `host:8080?to=me@example.com` this is a port.
  if (/^\d{1,5}[?#,;&|)\]'`\\]/.test(written)) return "";
  const syntaxAt = written.search(SYNTAX);
  if (syntaxAt === -1) return written;
  // In `user:pass@host?to=me@example.com` the host follows the earlier `@`.
  const before = written.slice(0, syntaxAt);
  return before.includes("@") ? before.slice(0, before.lastIndexOf("@")) : before;
}
