import type { Finding } from "./finding.ts";

/** From `://` to the last `@` before the path. */
const USER_AND_PASSWORD = /(:\/\/[\w.~%+•@-]{0,256}:)([^\s/"<>]{1,256})@/g;

/** After these, text can be a command, a variable or the real host, and so must stay in view. */
const SYNTAX = /[$`;&|(){}[\]'\\?#]/;
const PLAIN_RUN = /[\p{L}\p{N}_.~%+=-]+/gu;
const PLACEHOLDER = /^(?:(?:my|your|db)?[_-]?(?:pass(?:word|wd)?|pwd?|token)|x+|\.+|%s|x-oauth-basic)$/i;

/** Finds the plain runs of each password, without the punctuation between them. */
export function findUrlPasswords(text: string): Finding[] {
  const findings: Finding[] = [];
  for (let match = USER_AND_PASSWORD.exec(text); match; match = USER_AND_PASSWORD.exec(text)) {
    const password = maskablePart(match[2] ?? "");
    if (PLACEHOLDER.test(password)) continue;
    const offset = match.index + (match[1] ?? "").length;
    let continues = false;
    for (let run = PLAIN_RUN.exec(password); run; run = PLAIN_RUN.exec(password)) {
      const start = offset + run.index;
      findings.push({ kind: "a password in a URL", start, end: start + run[0].length, continues });
      continues = true;
    }
  }
  return findings;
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
