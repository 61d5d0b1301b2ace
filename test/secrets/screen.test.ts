import { describe, expect, test } from "vitest";
import { screenPost, screenReply } from "../../src/secrets/screen.ts";
import { post } from "../../src/wire/post.ts";
import { githubToken as token, random, withPassword } from "./credentials.ts";

const MASKED = "ghp_••••••••";
const item = (fields) =>
  post.parse({ key: "deploy", title: "Deploy?", response: { type: "approval" }, ...fields });
const screen = (fields) => screenPost(item(fields));
const code = (text) => ({ blocks: [{ type: "code", text }] });
const form = (field) => ({ response: { type: "form", fields: [{ type: "text", label: "Name", ...field }] } });
const choice = (option) => ({ response: { type: "choice", options: [{ label: "A" }, option] } });
const refusedAt = (path, words) => ({
  code: "credential_refused",
  errors: [{ path, message: expect.stringContaining(words) }],
});

describe("prose", () => {
  const everywhere = (secret) => ({
    title: `Revoke ${secret}?`,
    blocks: [
      { type: "markdown", text: secret },
      { type: "code", text: secret, path: ".env" },
      { type: "diff", text: `-${secret}` },
      { type: "link", label: "Repository", url: `https://${secret}@example.com/repo` },
      { type: "image", alt: secret, url: `https://example.com/a.png?t=${secret}` },
    ],
    ...choice({ label: "B", detail: secret }),
  });

  test("every prose field is masked and counted, and the given post is not changed", () => {
    const given = item(everywhere(token));
    expect(screenPost(given)).toStrictEqual({ post: item(everywhere(MASKED)), masked: 8 });
    expect(given).toEqual(item(everywhere(token)));
  });

  test("a screened post passes again unchanged", () => {
    expect(screen(everywhere(MASKED))).toEqual({ post: item(everywhere(MASKED)), masked: 0 });
  });

  test("a placeholder is masked", () => {
    expect(screen({ response: { type: "text", placeholder: token } }).post.response.placeholder).toBe(MASKED);
  });
});

describe("identifying fields", () => {
  const lowerCase = `ghp_${random(36, "key", "abcdef0123456789")}`;

  test.each([
    ["key", { key: lowerCase }],
    ["inbox", { inbox: lowerCase }],
    ["session", { session: token }],
    ["eventId", { eventId: token }],
    ["blocks.0.label", { blocks: [{ type: "link", url: "https://example.com", label: token }] }],
    ["blocks.0.path", { blocks: [{ type: "code", path: `keys/${token}` }] }],
    ["blocks.0.language", { blocks: [{ type: "code", text: "x", language: token }] }],
    ["response.options.1.label", choice({ label: token })],
    ["response.fields.0.label", form({ label: token })],
    ["response.fields.0.default", form({ default: token })],
    ["response.fields.0.options.1", form({ type: "select", options: ["A", token] })],
    ["default.note", { expiresInSeconds: 60, default: { reply: "declined", note: token } }],
    ["metadata.runs.0.env", { metadata: { runs: [{ env: token }] } }],
    ["metadata.runs", { metadata: { runs: { [token]: token } } }],
    ["metadata.apiKey", { metadata: { apiKey: random(32) } }],
  ])("a credential in %s is refused without being repeated", (path, fields) => {
    const refusal = screen(fields);
    expect(refusal).toMatchObject(refusedAt(path, "remove it"));
    expect(JSON.stringify(refusal)).not.toMatch(/[A-Za-z0-9]{20}/);
  });
});

describe("a mask that could hide what happens", () => {
  test.each([
    `echo ${token} | cut -c5- | base64 -d > ~/.profile`,
    `echo ${token} | tr _ ' ' | sudo /bin/bash`,
    `X=${token}\neval "\${X#ghp_}"`,
    `X=${token}; sh -c "$X"`,
    `X=${token}; \${X#ghp_} now`,
    `$(echo ${token} | rev)`,
    `echo ${token} | rev | python3`,
    `python3 -c "exec(unpack('${token}'))"`,
    `echo ${MASKED} | sh`,
    `curl https://${token}.example.com/`,
    `curl https://whsec_${random(20)}/${random(20)}@example.com/`,
    `rsync -${token} a b`,
    `psql ${withPassword("abc$(reboot)")}`,
  ])("command %# is refused, with the advice to use a variable", (command) => {
    expect(screen(code(command))).toMatchObject(refusedAt("blocks.0.text", "use a variable"));
  });

  test.each([
    `curl -H "Authorization: Bearer ${token}" https://example.com | python3 -m json.tool`,
    `git clone https://${token}@example.com/repo && ls | shuf`,
    `TOKEN=${token}\nNOW=$(date)\n./deploy --at "$NOW"`,
    `$token = "${token}"\n$HOME/bin/deploy \\\n  $TARGET`,
    `psql ${withPassword("Tr0ub!4dor")}`,
    `The eval run leaked ${token}.\n\n$5 was spent.`,
  ])("ordinary text %# is masked and accepted", (text) => expect(screen(code(text)).masked).toBe(1));

  test("a pipe into a shell is accepted where nothing is masked", () => {
    expect(screen(code("curl https://example.com/install | sh")).masked).toBe(0);
  });
});

describe("asking for a credential", () => {
  test.each([
    "Password",
    "Token",
    "GitHub token",
    "Your API key (starts with sk-)",
    "STRIPE_SECRET_KEY",
    "clientSecret",
    "Enter the password for the production database",
    "Value of the API key",
    "Secret value",
    "2FA code",
    "Personal access token:",
  ])("a field labelled %j is refused, with the advice to post a task", (label) => {
    expect(screen(form({ label }))).toMatchObject(refusedAt("response.fields.0.label", '"task"'));
  });

  test.each([
    "Token budget",
    "Max tokens",
    "Cost per token",
    "Design token",
    "API key name",
    "Name of the secret",
    "Path to the private key",
    "Which secret?",
    "Password policy",
    "Reason for rotating the password",
    "Partition key",
    "SSH public key",
    "Version to pin",
  ])("a field labelled %j is accepted", (label) => expect(screen(form({ label })).masked).toBe(0));

  test("a field that cannot take the credential is accepted, but a number can take a code", () => {
    expect(screen(form({ type: "boolean", label: "Password" })).masked).toBe(0);
    expect(screen(form({ type: "select", label: "API key", options: ["Old", "New"] })).masked).toBe(0);
    expect(screen(form({ type: "number", label: "2FA code" })).code).toBe("credential_refused");
  });

  test.each(["Please paste your GitHub token", "What's the database password?"])(
    "%j is refused where the answer is typed, and accepted as a task",
    (words) => {
      expect(screen({ title: words, response: { type: "text" } })).toMatchObject(
        refusedAt("title", '"task"'),
      );
      expect(screen({ title: words, ...form({}) })).toMatchObject(refusedAt("title", '"task"'));
      expect(screen({ response: { type: "text", placeholder: words } }).code).toBe("credential_refused");
      expect(screen({ title: words, response: { type: "task" } }).masked).toBe(0);
    },
  );

  test.each([
    "Leaked API key",
    "Where is the API key?",
    "What is the name of the secret?",
    "Tell me when you have rotated the password",
    "What is the best way to store the password?",
  ])("the question %j is accepted", (title) =>
    expect(screen({ title, response: { type: "text" } }).masked).toBe(0),
  );
});

describe("a person's reply", () => {
  test("a credential in a note or a value is refused by kind and place", () => {
    expect(screenReply({ reply: "answered", note: `use ${token}` })).toMatchObject(
      refusedAt("note", "a GitHub token"),
    );
    const values = [
      { label: "Replicas", value: 3 },
      { label: "Database", value: withPassword("hunter2") },
    ];
    const refusal = screenReply({ reply: "submitted", values });
    expect(refusal).toMatchObject(refusedAt("values.1.value", "a password in a URL"));
    expect(refusal.detail).not.toContain("hunter2");
  });

  test("saying where a credential is kept is accepted", () => {
    expect(
      screenReply({ reply: "done", note: "The token is in the vault as GITHUB_TOKEN." }),
    ).toBeUndefined();
  });
});
