import { expect, test } from "vitest";
import { labelsOf, pingsOf, textOf } from "../../src/sandbox/slack.ts";
import { validateMessage, validateView } from "../../src/sandbox/validate.ts";
import { actions, button, input, modal, option, plain, rich, section } from "./stand-in.ts";

const wide = (count) => "😀".repeat(count);
const many = (count, make) => Array.from({ length: count }, (_, index) => make(String(index)));
const select = (more) => ({ type: "static_select", options: [option("a")], ...more });
const table = (rows) => ({
  type: "table",
  rows: rows.map((row) => row.map((text) => ({ type: "raw_text", text }))),
});
const mrkdwn = (text, verbatim) => ({ type: "section", text: { type: "mrkdwn", text, verbatim } });

test.each([
  ["a header", 150, (n) => [{ type: "header", text: plain(wide(n)) }]],
  ["a section", 3000, (n) => [section(wide(n))]],
  ["a button's text", 75, (n) => [actions(button(wide(n)))]],
  ["a button's value", 2000, (n) => [actions(button("a", { value: wide(n) }))]],
  ["an option's value", 150, (n) => [actions(select({ options: [{ ...option("a"), value: wide(n) }] }))]],
  ["a block id", 255, (n) => [{ type: "divider", block_id: wide(n) }]],
  ["the blocks of a message", 50, (n) => many(n, section)],
  ["the elements of a context", 10, (n) => [{ type: "context", elements: many(n, plain) }]],
  ["checkboxes", 10, (n) => [actions({ type: "checkboxes", options: many(n, option) })]],
  ["a table's columns", 20, (n) => [table([many(n, String)])]],
  ["all tables' text", 10_000, (n) => [table([[wide(5000)]]), table([[wide(n - 5000)]])]],
  ["a message with rich text", 11_000, (n) => [section("a"), rich({ type: "text", text: wide(n - 1) })]],
])("%s may reach %i and no further", (_name, limit, blocks) => {
  expect(validateMessage({ blocks: blocks(limit) })).toEqual([]);
  expect(validateMessage({ blocks: blocks(limit + 1) })).toHaveLength(1);
});

test.each([
  ["an unknown key", [{ type: "divider", colour: "red" }], /colour/],
  ["an unknown block", [{ type: "banner" }], /discriminator/],
  ["empty rich text", [rich({ type: "text", text: "" })], /more than 0/],
  ["half a surrogate pair", [section(wide(1).slice(0, 1))], /surrogate/],
  ["a repeated block id", many(2, () => ({ type: "divider", block_id: "a" })), /already exists/],
  ["a repeated action id", [actions(button("a"), button("a"))], /already exists/],
  [
    "an initial option that differs",
    [actions(select({ initial_option: { ...option("a"), text: plain("A") } }))],
    /exactly/,
  ],
  ["a multi-select among actions", [actions(select({ type: "multi_static_select" }))], /multi-select/],
  ["a number input", [input("N", { type: "number_input", is_decimal_allowed: true })], /not supported/],
  ["an image without a source", [{ type: "image", alt_text: "a" }], /image_url or slack_file/],
])("a message with %s is refused", (_name, blocks, reason) => {
  expect(validateMessage({ blocks })).toMatchObject([
    { code: "invalid_blocks", message: expect.stringMatching(reason) },
  ]);
});

test("an edit's text stops at 4,000 bytes", () => {
  expect(validateMessage({ text: wide(1000) })).toEqual([]);
  expect(validateMessage({ text: wide(1001) })).toMatchObject([{ code: "msg_too_long" }]);
});

test("views have rules of their own", () => {
  const note = input("Note", { type: "plain_text_input" });
  expect(validateView(modal(note))).toEqual([]);
  expect(validateView({ type: "home", blocks: [table([["a"]])] })).toEqual([]);
  expect(validateView(modal(table([["a"]])))).toMatchObject([{ pointer: "/blocks/0" }]);
  expect(validateView({ ...modal(note), submit: undefined })).toMatchObject([{ pointer: "/submit" }]);
  expect(validateView({ ...modal(), title: plain(wide(25)) })).toMatchObject([{ pointer: "/title/text" }]);
  expect(validateView(modal(...many(30, () => section(wide(3000)))))).toMatchObject([
    { code: "view_too_large" },
  ]);
});

test.each([
  [{ text: "<!channel> <@U1> <!subteam^S1|x>" }, ["channel", "U1", "S1"]],
  [{ text: "&lt;!channel&gt; @here" }, []],
  [{ blocks: [mrkdwn("`@here`")] }, ["here"]],
  [{ blocks: [mrkdwn("@here", true)] }, []],
  [{ blocks: [{ type: "markdown", text: "<!here>" }] }, ["here"]],
  [{ blocks: [section("<!here>"), rich({ type: "text", text: "<@U1>" })] }, []],
  [{ blocks: [rich({ type: "user", user_id: "U2" })] }, ["U2"]],
])("%j pings %j", (message, pings) => {
  expect(pingsOf(message)).toEqual(pings);
});

test("a message reads as a person would see it", () => {
  const blocks = [
    mrkdwn("*By* <@U1> &amp; _<https://a.test/x_y|a_b>_ snake_case_name"),
    actions(button("Reply…")),
  ];
  expect(textOf({ text: "hidden", blocks })).toBe("By @U1 & a_b snake_case_name");
  expect(labelsOf({ blocks })).toEqual(["Reply"]);
});
