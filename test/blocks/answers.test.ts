import { describe, expect, test } from "vitest";
import { readModal, replyFromControl, replyFromModal, typedTexts } from "../../blocks/answers.ts";
import { renderCard } from "../../blocks/card.ts";
import { readControl } from "../../blocks/controls.ts";
import { renderModal, renderNoticeModal } from "../../blocks/modal.ts";
import { validateView } from "../../src/sandbox/validate.ts";
import { buttonOf, ofType, textOf, valuesOf } from "./reading.ts";
import { answered, HELD, SAMPLES, TOO_LONG, viewOf } from "./views.ts";

const sample = (name) => viewOf(SAMPLES[name].item);

function press(view, label, entries = {}) {
  const card = renderCard(view);
  return replyFromControl(view, readControl(buttonOf(card, label)).pick, valuesOf(card, entries));
}

/** Errors come back by the label of the input that shows them. */
function submit(view, kind, entries) {
  const modal = renderModal(view, kind);
  const result = replyFromModal(view, readModal(modal.private_metadata).modal, valuesOf(modal, entries));
  const labelOf = (id) => modal.blocks.find((block) => block.block_id === id).label.text;
  return (
    result.reply ??
    Object.fromEntries(Object.entries(result.errors).map(([id, error]) => [labelOf(id), error]))
  );
}

describe("controls", () => {
  test.each([
    ["approval", "Approve", {}, { reply: "approved" }],
    ["approval", "Decline", {}, { reply: "declined" }],
    ["task", "Done", {}, { reply: "done" }],
    ["task", "Can't do this", {}, { reply: "not-done" }],
    ["none", "Acknowledge", {}, { reply: "acknowledged" }],
    ["choice", "Redis", {}, { reply: "chose", choices: ["Redis"] }],
    ["long-choice", "Submit", { select: 1 }, { reply: "chose", choices: ["In Sunday's maintenance window"] }],
    ["long-choice", "Submit", {}, undefined],
    ["multiple-choice", "Submit", { select: [2, 0] }, { reply: "chose", choices: ["eu-west", "ap-south"] }],
    ["multiple-choice", "Submit", {}, undefined],
  ])("on a %s, %s with %j gives its reply", (name, label, entries, reply) => {
    expect(press(sample(name), label, entries)).toEqual(reply);
  });

  test("a selection made in an earlier round is not taken", () => {
    const view = sample("long-choice");
    const values = valuesOf(renderCard(view), { select: 1 });
    expect(replyFromControl({ ...view, round: "round2" }, "selected", values)).toBeUndefined();
  });

  test("every control carries its item and round", () => {
    const card = renderCard(viewOf({}, { standing: answered({ reply: "approved" }, HELD) }));
    expect(ofType(card, "button").map(readControl)).toEqual([
      { do: "undo", itemId: "item1", round: "round1" },
      { do: "send-now", itemId: "item1", round: "round1" },
    ]);
  });

  test("changing a select does nothing", () => {
    expect(readControl(ofType(renderCard(sample("long-choice")), "static_select")[0])).toEqual({
      do: "nothing",
    });
  });

  test.each([
    "askwire2:undo",
    "askwire1:explode",
    "askwire1:open:secret",
    "askwire1:open:all:-1",
    "askwire1:answer",
    "",
  ])("the action %j is unknown", (id) =>
    expect(readControl({ action_id: id, value: "item1 round1" })).toBeUndefined(),
  );
});

describe("modals", () => {
  const OWN_WORDS = "A note, or another answer in your own words";

  test.each([
    [
      "approval",
      "note",
      { "Your decision": 1, Note: "Use staging" },
      { reply: "declined", note: "Use staging" },
    ],
    ["approval", "note", { Note: "Hm" }, { "Your decision": "Choose “Approve” or “Decline”." }],
    ["task", "all", { "Your decision": 0, Note: " " }, { reply: "done" }],
    ["text", "reply", { "Your answer": " a\nb " }, { reply: "answered", note: " a\nb " }],
    ["text", "reply", { "Your answer": " \n" }, { "Your answer": "Write an answer." }],
    ["text", "reply", { "Your answer": "a\0" }, { "Your answer": expect.stringContaining("NUL") }],
    ["choice", "other", { "Your answer": "SQLite" }, { reply: "answered", note: "SQLite" }],
    [
      "choice",
      "all",
      { "Your choice": 1, [OWN_WORDS]: "Fast" },
      { reply: "chose", choices: ["Redis"], note: "Fast" },
    ],
    ["choice", "all", {}, { [OWN_WORDS]: "Choose an option, or write an answer." }],
    ["none", "all", {}, { reply: "acknowledged" }],
    [
      "form",
      "form",
      { Target: " ", Users: "many" },
      { Target: "This is required.", Users: expect.stringContaining("number") },
    ],
  ])("a %s's %s modal with %j gives a reply, or errors beside the inputs", (name, kind, entries, result) => {
    expect(submit(sample(name), kind, entries)).toEqual(result);
  });

  test("a form's values are typed and in order, with an empty field absent and an untouched boolean false", () => {
    expect(submit(sample("form"), "form", { Target: "007", Users: "" }).values).toEqual([
      { label: "Target", value: "007" },
      { label: "Region", value: "us-east" },
      { label: "Record traces", value: false },
    ]);
  });

  test.each([
    ["0", 0],
    [" -1.50 ", -1.5],
    [".1", 0.1],
    ["1000", 1000],
    ["9007199254740991", 2 ** 53 - 1],
  ])("%j is a number", (Users, value) =>
    expect(submit(sample("form"), "form", { Target: "x", Users }).values[1].value).toBe(value),
  );

  test.each([
    "1,500",
    "0x10",
    "1e3",
    "12 users",
    "Infinity",
    "9007199254740993",
    "9".repeat(400),
    `0.${"0".repeat(400)}1`,
  ])("%j is refused rather than changed", (Users) =>
    expect(Object.keys(submit(sample("form"), "form", { Target: "x", Users }))).toEqual(["Users"]),
  );

  test.each([1e21, 1e-7, 0.1, -1.7976931348623157e308])("the default %d comes back unchanged", (value) => {
    const view = viewOf({
      response: { type: "form", fields: [{ type: "number", label: "n", default: value }] },
    });
    expect(validateView(renderModal(view, "form"))).toEqual([]);
    expect(submit(view, "form", {}).values).toEqual([{ label: "n", value }]);
  });

  test("a modal says which item and round it is for, and another app's is unknown", () => {
    expect(readModal(renderModal(sample("text"), "reply").private_metadata)).toEqual({
      itemId: "item1",
      round: "round1",
      modal: "reply",
    });
    expect(readModal("{}")).toBeUndefined();
  });

  test("a stale modal shows what was typed, and the new question with its own kind of inputs", () => {
    const values = valuesOf(renderModal(sample("form"), "form"), { Target: "checkout" });
    const typed = typedTexts(values).map(({ text }) => text);
    expect(typed).toEqual(["checkout", "50"]);
    const modal = renderModal({ ...sample("approval"), round: "round2" }, "form", { stale: { typed } });
    expect(textOf(modal.blocks)).toMatch(/question changed.*checkout.*Deploy api 4.2.*Your decision/s);
    expect(readModal(modal.private_metadata)).toMatchObject({ round: "round2", modal: "all" });
  });

  test("a stale last page goes back to the first", () => {
    const modal = renderModal(viewOf({ blocks: TOO_LONG }), "all", { page: 1, stale: { typed: [] } });
    expect(textOf(modal.blocks)).toContain("Page 1 of 2");
    expect(modal.submit).toBeUndefined();
  });

  test("a notice in a modal's place keeps what was typed", () => {
    const modal = renderNoticeModal("Too late.", ["my <!here> note"]);
    expect(validateView(modal)).toEqual([]);
    expect(textOf(modal.blocks)).toMatch(/Too late.*my <!here> note/);
  });
});
