import { createHash, generateKeyPairSync } from "node:crypto";

// Everything here is put together at run time, so that no scanner finds a credential in the repository.
const ALPHANUMERIC = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

export const random = (length: number, seed = "seed", alphabet = ALPHANUMERIC) =>
  Array.from(createHash("shake256", { outputLength: length }).update(seed).digest(), (byte) =>
    alphabet.charAt(byte % alphabet.length),
  ).join("");

export const tokens = (seed = "seed") => {
  const chars = (length: number) => random(length, seed);
  const urlSafe = (length: number) => random(length, seed, `${ALPHANUMERIC}-_`);
  const json = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");
  return [
    ["an Askwire token", "awa_", urlSafe(43)],
    ["an Askwire token", "awp_", urlSafe(43)],
    ["an Askwire token", "awx_", urlSafe(43)],
    ["a webhook signing secret", "whsec_", `${random(43, seed, `${ALPHANUMERIC}+/`)}=`],
    ["a GitHub token", "ghp_", chars(36)],
    ["a GitHub token", "github_pat_", `${chars(22)}_${chars(59)}`],
    ["a Figma token", "figd_", urlSafe(40)],
    ["a GitLab token", "glpat-", urlSafe(20)],
    ["a Slack token", "xoxb-", `${random(12, seed, "0123456789")}-${chars(24)}`],
    ["an npm token", "npm_", chars(36)],
    ["an AWS access key", "AKIA", random(16, seed, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567")],
    ["a Google API key", "AIza", urlSafe(35)],
    ["a Google OAuth credential", "GOCSPX-", urlSafe(28)],
    ["a Stripe key", "sk_live_", chars(24)],
    ["an Anthropic API key", "sk-ant-", `api03-${urlSafe(93)}AA`],
    ["an Anthropic API key", "sk-ant-oat01-", urlSafe(95)],
    ["an OpenAI API key", "sk-proj-", urlSafe(120)],
    ["a SendGrid API key", "SG.", `${urlSafe(22)}.${urlSafe(43)}`],
    ["a PyPI token", "pypi-AgE", urlSafe(90)],
    ["a Cloudflare token", "cfut_", `${chars(40)}0a1b2c3d`],
    ["a Tailscale key", "tskey-", `auth-${chars(12)}-${chars(32)}`],
    ["a Vault token", "hvs.", urlSafe(95)],
    ["a JSON Web Token", `${json({ alg: "HS256" })}.${json({ sub: "agent" })}.`, urlSafe(43)],
    ["a Slack webhook address", "https://hooks.slack.com/services/T0123/B0123/", chars(24)],
  ] as const;
};

export const githubToken = `ghp_${random(36)}`;

export const privateKey = generateKeyPairSync("rsa", { modulusLength: 1024 })
  .privateKey.export({ type: "pkcs8", format: "pem" })
  .toString();

export const [BEGIN, END] = ["BEGIN", "END"].map((word) => `-----${word} PRIVATE KEY-----`);

export const withPassword = (password: string, scheme = "postgres") =>
  [`${scheme}://app`, `${password}@db.example.com/main`].join(":");
