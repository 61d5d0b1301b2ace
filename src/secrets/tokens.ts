import { type Finding, looksGenerated, readsAsWords } from "./finding.ts";
import { findVendorTokens } from "./rule-set.ts";

/** Each pattern ends in the one group to mask, and no part of it can fail after an unbounded run. */
const PREFIXED: [kind: string, pattern: RegExp][] = [
  ["an Askwire token", /aw[apx]_([\w-]{43})/g],
  ["a webhook signing secret", /whsec_([A-Za-z0-9+/]{24,}={0,2})/g],
  ["an AWS access key", /(?<![A-Za-z0-9])A[KS]IA([A-Z0-9]{16})(?![A-Za-z0-9])/g],
  ["a Google API key", /(?<![A-Za-z0-9])AIza([\w-]{35})(?![\w-])/g],
  ["a Google OAuth credential", /(?:GOCSPX-|\bya29\.)([\w-]{28,})/g],
  ["a Stripe key", /(?<![A-Za-z0-9])[sr]k_(?:live|test)_([A-Za-z0-9]{20,})/g],
  ["an Anthropic API key", /sk-ant-[a-z]{3,5}\d\d-([\w-]{32,})/g],
  ["an OpenAI API key", /(?<![A-Za-z0-9])sk-(?:proj|svcacct|admin)-([\w-]{40,})/g],
  ["a SendGrid API key", /\bSG\.([\w-]{22}\.[\w-]{43})/g],
  ["a Figma token", /(?<![A-Za-z])figd_([\w-]{40,})/g],
  ["a GitLab token", /(?<![A-Za-z])glpat-([\w-]{20,})/g],
  ["a PyPI token", /pypi-AgE([\w-]{50,})/g],
  ["a Slack webhook address", /hooks\.slack\.com\/services\/T\w{1,40}\/B\w{1,40}\/([A-Za-z0-9]{20,})/g],
  // The claims stay readable; without its signature the token opens nothing.
  ["a JSON Web Token", /\.(?<=(?<![\w-])-?eyJ[\w-]{8,}\.(?=eyJ))eyJ[\w-]{8,}\.([\w-]{20,})/g],
];

const SECRET_NAME =
  /(?:(?:api|access|account|secret|private|signing|encryption|master)[ _-]?key|client-key-data|secret(?:_key_base)?|passw(?:or)?d|(?:api|auth|access|refresh|bot|session|github|gh|npm|private|vault|-)[ _-]?token)/;
const ASSIGNED = /\\?["']?[ \t]{0,8}(?:=>|:=|[:=])[ \t]{0,8}\\?["']?/;
const AUTHORIZATION = new RegExp(`authorization${ASSIGNED.source}(?:bearer|basic|token) `);
const NAMED = new RegExp(
  `(?:${SECRET_NAME.source}${ASSIGNED.source}|${AUTHORIZATION.source})([\\w+][\\w+/-]{19,}={0,2})`,
  "gi",
);

const LONG_RUN = /[\w+/-]{20}/;

/** `\n` in JSON and `%3D` in an address end a word, though their last character is a letter. */
const withoutEscapes = (text: string) =>
  text.replace(/\\[nrt]|%[0-9A-F]{2}/g, (escape) => "\n".repeat(escape.length));

/** Tokens known by their prefix, then generated values known by the name they are given. */
export function findTokens(original: string): Finding[] {
  if (!LONG_RUN.test(original)) return [];
  const text = withoutEscapes(original);
  const findings = findVendorTokens(text);
  const collect = (kind: string, pattern: RegExp, isSecret: (run: string) => boolean) => {
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const [, secret = ""] = match;
      const end = pattern.lastIndex;
      if (isSecret(secret)) findings.push({ kind, start: end - secret.length, end });
    }
  };
  for (const [kind, pattern] of PREFIXED) collect(kind, pattern, (run) => !readsAsWords(run));

  const knownEnds = new Set(findings.map(({ end }) => end));
  collect("a secret key or token", NAMED, (run) => !knownEnds.has(NAMED.lastIndex) && looksGenerated(run));
  return findings;
}
