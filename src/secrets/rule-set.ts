import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { type Finding, readsAsWords } from "./finding.ts";

/** The part of secretlint's rule interface that its token rules use. Its own runner is asynchronous. */
interface Rule {
  meta: { id: string };
  create(context: object, options: object): { file?: (source: object) => unknown };
}

/**
 * These report ranges that take in spaces, hosts or shell syntax, read the disk (gcp), backtrack for
 * milliseconds (figma, gitlab, sendgrid), let a comment in the text turn screening off, or mask a prefix that
 * tells test from live (stripe). Our own rules cover their formats.
 */
const REPLACED = [
  "aws",
  "basicauth",
  "database-connection-string",
  "figma",
  "filter-comments",
  "gcp",
  "gitlab",
  "privatekey",
  "sendgrid",
  "stripe",
];

const KINDS: Record<string, string> = {
  "1password": "a 1Password token",
  anthropic: "an Anthropic API key",
  cloudflare: "a Cloudflare token",
  databricks: "a Databricks token",
  docker: "a Docker token",
  github: "a GitHub token",
  grafana: "a Grafana token",
  groq: "a Groq API key",
  "hashicorp-vault": "a Vault token",
  huggingface: "a Hugging Face token",
  linear: "a Linear API key",
  notion: "a Notion token",
  npm: "an npm token",
  openai: "an OpenAI API key",
  shopify: "a Shopify token",
  slack: "a Slack token",
  tailscale: "a Tailscale key",
  vercel: "a Vercel token",
};

const TOKEN = /^[\w.+/=-]{20,}$/;
const PUBLIC_PREFIX = /^(?:github_pat_|lin_api_|dckr_pat_|sk-ant-|[a-z]{2,5}[_.-]|.{4})/;

let reported: { kind: string; range: readonly [number, number] }[] = [];

const scanners = (rules as Rule[]).flatMap((rule) => {
  const name = rule.meta.id.replace("@secretlint/secretlint-rule-", "");
  if (REPLACED.includes(name)) return [];
  const kind = KINDS[name] ?? "an API key";
  const context = {
    createTranslator: () => () => undefined,
    report: ({ range }: { range: [number, number] }) => reported.push({ kind, range }),
  };
  return rule.create(context, {});
});

/** Vendors' tokens, as secretlint knows them. A range is trusted only if it is one token and nothing else. */
export function findVendorTokens(text: string): Finding[] {
  reported = [];
  for (const scanner of scanners) scanner.file?.({ content: text, filePath: "item.txt" });
  return reported.flatMap(({ kind, range: [start, end] }) => {
    const token = text.slice(start, end);
    if (!TOKEN.test(token)) return [];
    const secret = token.replace(PUBLIC_PREFIX, "");
    return readsAsWords(secret) ? [] : { kind, start: end - secret.length, end };
  });
}
