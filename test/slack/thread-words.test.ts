import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { markdownFromSlack } from "../../src/slack/markup.ts";
import { readThreadReply } from "../../src/slack/thread-words.ts";
import { fitReply } from "../../src/wire/reply.ts";

const COMMENT = { comment: true };
const AMBIGUOUS = { comment: true, ambiguous: expect.stringContaining("choose on the card") };
const choice = (labels, multiple = false) => ({
  type: "choice",
  options: labels.map((label) => ({ label })),
  multiple,
});
const chose = (...choices) => ({ reply: { reply: "chose", choices } });

describe("words", () => {
  test.each([
    ["approval", "approve", "approved"],
    ["approval", " APPROVE. ", "approved"],
    ["approval", "**Approve**.", "approved"],
    ["approval", "`approve`", "approved"],
    ["approval", "Decline.", "declined"],
    ["approval", "decline:", "declined"],
    ["task", "Done.", "done"],
    ["none", "ACK", "acknowledged"],
  ])("%s: %j answers", (type, text, reply) =>
    expect(readThreadReply({ type }, text)).toEqual({ reply: { reply } }),
  );

  test.each([
    "yes",
    "approve?",
    "approve...",
    "approve…",
    "don't approve",
    "~~approve~~",
    "> approve",
    '"approve"',
    "approve: but only after 5",
    "approve\nif CI passes",
    "decline it?",
    "done",
    "1",
    "",
  ])("%j on an approval is a comment", (text) =>
    expect(readThreadReply({ type: "approval" }, text)).toEqual(COMMENT),
  );

  test.each([
    ["task", "done: mostly"],
    ["task", "approve"],
    ["none", "done"],
    ["form", "done"],
    ["text", " \n"],
  ])("%s: %j is a comment", (type, text) => expect(readThreadReply({ type }, text)).toEqual(COMMENT));

  test.each(["Decline: ", "**decline**: ", "**decline:** "])(
    "%j carries a note as it was written",
    (opening) => {
      expect(readThreadReply({ type: "approval" }, `${opening}Use “Staging”.\nThen: ask`)).toEqual({
        reply: { reply: "declined", note: "Use “Staging”.\nThen: ask" },
      });
    },
  );

  test("the whole reply answers a text item", () => {
    expect(readThreadReply({ type: "text" }, "decline: no")).toEqual({
      reply: { reply: "answered", note: "decline: no" },
    });
  });
});

describe("one choice", () => {
  const stores = ["Postgres", "Redis", "Don't store it."];

  test.each([
    [stores, "2", chose("Redis")],
    [stores, "2.", chose("Redis")],
    [stores, "2. redis", chose("Redis")],
    [stores, "POSTGRES.", chose("Postgres")],
    [stores, "don’t store it", chose("Don't store it.")],
    [stores, "1. Redis", COMMENT],
    [stores, "4", COMMENT],
    [stores, "1, 2", COMMENT],
    [stores, "Redis?", COMMENT],
    [["Use --force", "Wait..."], "use —force", chose("Use --force")],
    [["Use --force", "Wait..."], "wait…", chose("Wait...")],
    [["⚠ Stop", "Go"], "⚠️ stop", chose("⚠ Stop")],
    [["1", "2"], "2", chose("2")],
    [["3", "5"], "5", chose("5")],
    [["2", "4"], "2", AMBIGUOUS],
    [["2 replicas", "4 replicas"], "2", AMBIGUOUS],
    [["2 replicas", "4 replicas"], "2 replicas", chose("2 replicas")],
    [["mb", "MB"], "MB", chose("MB")],
    [["mb", "MB"], "mB", AMBIGUOUS],
    [["main", "Main"], "main", chose("main")],
    [["main", "Main"], "Main", AMBIGUOUS],
    [["v1", "v1."], "v1.", AMBIGUOUS],
  ])("among %j, %j is read rightly", (labels, text, reading) => {
    expect(readThreadReply(choice(labels), text)).toEqual(reading);
  });

  test("a label that Slack turned into a link still answers", () => {
    const markdown = markdownFromSlack({ text: "<http://example.com|example.com> &amp; www" });
    expect(readThreadReply(choice(["None", "example.com & www"]), markdown)).toEqual(
      chose("example.com & www"),
    );
  });
});

describe("several choices", () => {
  const checks = ["Lint", "Test, then build", "Sign and ship"];

  test.each([
    [checks, "3,1", chose("Lint", "Sign and ship")],
    [checks, "1 3", chose("Lint", "Sign and ship")],
    [checks, "1, 2, and 3.", chose(...checks)],
    [checks, "test, then build, sign and ship and 1", chose(...checks)],
    [checks, "- Lint\n- Sign and ship", chose("Lint", "Sign and ship")],
    [checks, "1. Lint\n2. Test, then build", chose("Lint", "Test, then build")],
    [checks, "1. Lint\n2. Sign and ship", COMMENT],
    [checks, "1, 1", COMMENT],
    [checks, "1, 4", COMMENT],
    [checks, "1 or 3", COMMENT],
    [checks, "1.3", COMMENT],
    [checks, "1, 3, but ask first", COMMENT],
    [["a,".repeat(20) + "a", "b,".repeat(20) + "b"], "a,".repeat(21) + "b,".repeat(20) + "b", COMMENT],
    [["A", "B", "A, B"], "A, B", AMBIGUOUS],
    [["2", "4", "8"], "2, 8", AMBIGUOUS],
  ])("among %j, %j is read rightly", (labels, text, reading) => {
    expect(readThreadReply(choice(labels, true), text)).toEqual(reading);
  });
});

describe("for any labels", () => {
  const piece = fc.constantFrom(
    "a",
    "A",
    "b",
    "1",
    "2",
    ".",
    ",",
    ", ",
    " and ",
    " ",
    "\n",
    "- ",
    "*",
    "_",
    "`",
    "’",
    "(",
  );
  const typed = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(""));
  const labels = fc.uniqueArray(
    typed.filter((label) => label.trim() !== ""),
    { minLength: 2, maxLength: 6 },
  );
  const options = { seed: 1, numRuns: 2000 };

  test("an answer always fits the question", async () => {
    const property = fc.property(labels, fc.boolean(), typed, (all, multiple, text) => {
      const { reply } = readThreadReply(choice(all, multiple), markdownFromSlack({ text }));
      expect(reply && fitReply(choice(all, multiple), reply).reply).toEqual(reply);
    });
    await fc.assert(property, options);
  });

  test("typing a label chooses that option or is called ambiguous, and never chooses another", async () => {
    const property = fc.property(labels, fc.boolean(), fc.nat(), (all, multiple, pick) => {
      const label = all[pick % all.length];
      expect([chose(label), AMBIGUOUS]).toContainEqual(readThreadReply(choice(all, multiple), label));
    });
    await fc.assert(property, options);
  });
});
