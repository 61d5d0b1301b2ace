import { expect, test } from "vitest";
import { closing, commenting, post } from "../../src/wire/post.ts";
import { parseRequest } from "../../src/wire/problem.ts";
import { Refusal } from "../../src/wire/refusals.ts";

const ITEM = { key: "deploy", title: "Deploy?", response: { type: "approval" } };

function faultsIn(input, schema = post) {
  const parsed = parseRequest(schema, input);
  return parsed instanceof Refusal ? parsed.errors.map(({ path }) => path) : [];
}

const faults = (fields) => faultsIn({ ...ITEM, ...fields });
/** Two UTF-16 units each, so a bound that counted units would show. */
const text = (length) => "😀".repeat(length);
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const block = (fields) => ({ blocks: [fields] });
const choice = (options, more = {}) => ({ response: { type: "choice", options, ...more } });
const form = (...fields) => ({ response: { type: "form", fields } });
const labelled = (...labels) => labels.map((label) => ({ label }));
const byDefault = (reply) => ({ expiresInSeconds: 60, default: reply });
const LINK = "https://example.com/";

// The numbers are spelt out, so that a change to the bounds has to be made here too.
test.each([
  ["key", 80, (n) => ({ key: "k".repeat(n) })],
  ["title", 160, (n) => ({ title: text(n) })],
  ["session", 200, (n) => ({ session: text(n) })],
  ["eventId", 128, (n) => ({ eventId: text(n) })],
  ["metadata", 4096, (n) => ({ metadata: { a: `é${"m".repeat(n - 10)}` } })],
  ["metadata", 32, (n) => ({ metadata: JSON.parse(`${'{"a":'.repeat(n)}1${"}".repeat(n)}`) })],
  ["notify", 10, (n) => ({ notify: many(n, (at) => `U${at}`) })],
  ["responders", 500, (n) => ({ responders: many(n, (at) => `U${at}`) })],
  ["expiresInSeconds", 315_360_000, (n) => ({ expiresInSeconds: n })],
  ["blocks", 8, (n) => ({ blocks: many(n, () => ({ type: "markdown", text: "a" })) })],
  ["blocks.0.text", 8000, (n) => block({ type: "markdown", text: text(n) })],
  ["blocks.0.text", 8000, (n) => block({ type: "code", text: text(n) })],
  ["blocks.0.text", 8000, (n) => block({ type: "diff", text: text(n) })],
  ["blocks.0.path", 500, (n) => block({ type: "code", path: text(n) })],
  ["blocks.0.url", 2000, (n) => block({ type: "link", label: "a", url: LINK.padEnd(n, "a") })],
  ["blocks.0.label", 160, (n) => block({ type: "link", label: text(n), url: LINK })],
  ["blocks.0.alt", 300, (n) => block({ type: "image", alt: text(n), url: LINK })],
  ["response.options", 6, (n) => choice(labelled(...many(n, String)))],
  ["response.options.0.label", 160, (n) => choice(labelled(text(n), "b"))],
  ["response.options.0.detail", 600, (n) => choice([{ label: "a", detail: text(n) }, { label: "b" }])],
  ["response.placeholder", 160, (n) => ({ response: { type: "text", placeholder: text(n) } })],
  ["response.fields", 8, (n) => form(...many(n, (at) => ({ type: "text", label: `F${at}` })))],
  ["response.fields.0.default", 1000, (n) => form({ type: "text", label: "a", default: text(n) })],
  ["response.fields.0.options", 6, (n) => form({ type: "select", label: "a", options: many(n, String) })],
  ["default.note", 4000, (n) => byDefault({ reply: "declined", note: text(n) })],
])("%s takes %i and no more", (path, bound, at) => {
  expect([faults(at(bound)), faults(at(bound + 1))]).toEqual([[], [path]]);
});

test("a close's reason takes 600 characters and a comment 8,000", () => {
  expect([600, 601].map((n) => faultsIn({ reason: text(n) }, closing))).toEqual([[], ["reason"]]);
  expect([8000, 8001].map((n) => faultsIn({ text: text(n) }, commenting))).toEqual([[], ["text"]]);
});

const AB = labelled("A", "B");
const SIZE = { type: "number", label: "Size", required: true };
const submitted = (...values) => ({ ...form(SIZE), ...byDefault({ reply: "submitted", values }) });
const chose = (choices, more?) => ({ ...choice(AB, more), ...byDefault({ reply: "chose", choices }) });

test.each([
  ["an upper-case key", "key", { key: "Deploy" }],
  ["a key that starts with a dot", "key", { key: ".deploy" }],
  ["a key that ends in a newline", "key", { key: "deploy\n" }],
  ["a blank title", "title", { title: " \u00a0\n" }],
  ["the session *", "session", { session: "*" }],
  ["a session with a hidden character", "session", { session: "a\u202eb" }],
  ["metadata that is a list", "metadata", { metadata: [] }],
  [
    "a number in metadata that would lose digits",
    "metadata",
    { metadata: JSON.parse('{"id":12345678901234567890}') },
  ],
  ["an unknown block", "blocks.0.type", block({ type: "video" })],
  ["an unknown key in a block", "blocks.0.lang", block({ type: "code", text: "a", lang: "ts" })],
  ["a data: link", "blocks.0.url", block({ type: "link", label: "a", url: "data:text/html,a" })],
  ["a link with a tab", "blocks.0.url", block({ type: "link", label: "a", url: "https://a\t.example.com" })],
  ["code with neither text nor path", "blocks.0.text", block({ type: "code" })],
  ["a commit with no path", "blocks.0.path", block({ type: "code", text: "a", sha: "abcdef0" })],
  ["a path that climbs out", "blocks.0.path", block({ type: "code", path: "a/../../b" })],
  [
    "lines that run backwards",
    "blocks.0.endLine",
    block({ type: "code", path: "a", startLine: 5, endLine: 4 }),
  ],
  ["an image from nowhere", "blocks.0.url", block({ type: "image", alt: "a" })],
  [
    "an image from two places",
    "blocks.0.url",
    block({ type: "image", alt: "a", url: LINK, fileId: "fil_1" }),
  ],
  ["an unknown response", "response.type", { response: { type: "slider" } }],
  ["a lone option", "response.options", choice(labelled("A"))],
  ["a repeated option", "response.options", choice(labelled("A", "A"))],
  ["a recommendation of no option", "response.recommended", choice(AB, { recommended: "C" })],
  ["a form with no fields", "response.fields", form()],
  ["a repeated field", "response.fields", form(SIZE, SIZE)],
  ["options on a number", "response.fields.0.options", form({ ...SIZE, options: ["1", "2"] })],
  ["a default of the wrong type", "response.fields.0.default", form({ ...SIZE, default: "1" })],
  [
    "a default of no option",
    "response.fields.0.default",
    form({ type: "select", label: "a", options: ["x", "y"], default: "z" }),
  ],
  ["no responders", "responders", { responders: [] }],
  ["a responder by name", "responders.0", { responders: ["@developer"] }],
  ["a quorum on a task", "quorum", { response: { type: "task" }, quorum: 2 }],
  ["all of nobody", "quorum", { quorum: "all" }],
  ["two expiries", "expiresAt", { expiresAt: "2099-01-01T00:00:00Z", expiresInSeconds: 60 }],
  ["an expiry with no zone", "expiresAt", { expiresAt: "2099-01-01T00:00:00" }],
  ["a default with no expiry", "default", { default: { reply: "declined" } }],
  ["approval by default", "default.reply", byDefault({ reply: "approved" })],
  ["done by default", "default.reply", { response: { type: "task" }, ...byDefault({ reply: "done" }) }],
  ["a reply of another response", "default.reply", byDefault({ reply: "chose" })],
  [
    "a blank answer",
    "default.note",
    { response: { type: "text" }, ...byDefault({ reply: "answered", note: " " }) },
  ],
  ["a choice of no option", "default.choices", chose(["C"])],
  ["two choices where one is asked", "default.choices", chose(["A", "B"])],
  ["one choice twice", "default.choices", chose(["A", "A"], { multiple: true })],
  ["a required value left out", "default.values", submitted()],
  ["a value of the wrong type", "default.values", submitted({ label: "Size", value: "3" })],
  [
    "a value of no field",
    "default.values",
    submitted({ label: "Size", value: 3 }, { label: "Age", value: 3 }),
  ],
])("%s is refused at %s", (_what, path, fields) => {
  expect(faults(fields)).toEqual([path]);
});

test.each([
  ["several choices where they are asked", chose(["B", "A"], { multiple: true })],
  ["zero for a required number", submitted({ label: "Size", value: 0 })],
  ["all of named responders", { quorum: "all", responders: ["U1", "S1", "owner"] }],
  [
    "a reference with no text",
    block({ type: "code", repo: "acme/api", path: "a.ts", startLine: 1, endLine: 1 }),
  ],
])("%s is accepted", (_what, fields) => {
  expect(faults(fields)).toEqual([]);
});

test("no key of metadata is dropped without a word", () => {
  const sent = '{"__proto__":{"a":1},"constructor":2}';
  const parsed = parseRequest(post, { ...ITEM, metadata: JSON.parse(sent) });
  expect(parsed instanceof Refusal ? parsed.errors[0].path : JSON.stringify(parsed.metadata)).toBeOneOf([
    "metadata",
    sent,
  ]);
});
