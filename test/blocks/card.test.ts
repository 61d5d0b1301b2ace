import { describe, expect, test } from "vitest";
import { replyFromControl, replyFromModal } from "../../blocks/answers.ts";
import { renderCard } from "../../blocks/card.ts";
import { renderModal } from "../../blocks/modal.ts";
import { validateMessage } from "../../src/sandbox/validate.ts";
import { labelsOf, mentionsOf, ofType, pagesOf, textOf, valuesOf } from "./reading.ts";
import {
  answered,
  DEVELOPER,
  HELD,
  markdown,
  NOW,
  REVIEWER,
  SAMPLES,
  TOO_LONG,
  viewOf,
  watchers,
} from "./views.ts";

const wordsOn = (view) => textOf(renderCard(view).blocks);
const choiceOf = (labels) =>
  viewOf({ response: { type: "choice", options: labels.map((label) => ({ label })) } });

test("options are buttons up to four of 30 characters, and a select past either bound", () => {
  const longest = "😀".repeat(30);
  expect(labelsOf(renderCard(choiceOf(["a", "b", "c", longest])))).toEqual([
    "a",
    "b",
    "c",
    longest,
    "Other…",
  ]);
  expect(labelsOf(renderCard(choiceOf(["a", `${longest}x`])))).toEqual(["Submit", "Other…"]);
  expect(labelsOf(renderCard(choiceOf(["a", "b", "c", "d", "e"])))).toEqual(["Submit", "Other…"]);
});

test("a title too long for a header is shown whole, under a first block that is not rich text", () => {
  const title = "t".repeat(160);
  const { blocks } = renderCard(viewOf({ title }));
  expect(blocks[0].type).toBe("context");
  expect(textOf(blocks[1])).toBe(title);
});

test("a new round changes every block id, and a new state keeps the select's", () => {
  const view = viewOf(SAMPLES["multiple-choice"].item);
  const idsOf = (each) => renderCard(each).blocks.map((block) => block.block_id);
  expect(idsOf({ ...view, round: "round2" }).filter((id) => idsOf(view).includes(id))).toEqual([]);
  const selected = valuesOf(renderCard(view), { select: [0] });
  expect(valuesOf(renderCard({ ...view, mentions: ["U1"] }), { select: [0] })).toEqual(selected);
});

test("the card names its session, its priority and its masked credentials", () => {
  const session = { name: "s-1", label: "Release 4.2", state: "ended" };
  const words = wordsOn(viewOf({ priority: "urgent" }, { session, masked: 2 }));
  for (const part of ["Urgent", "Release 4.2 (ended)", "2 credentials masked"]) expect(words).toContain(part);
});

test("only the view's mentions are pinged, and only while it is open", () => {
  const view = viewOf(
    { response: { type: "none" } },
    { mentions: ["U1", "S1"], responders: ["U2"], awaited: ["U2"] },
  );
  expect(mentionsOf(renderCard(view))).toEqual(["U1", "S1"]);
  expect(mentionsOf(renderCard({ ...view, standing: { status: "expired" } }))).toEqual([]);
});

describe("what does not fit", () => {
  test.each([
    ["approval", ["View all", "Decline"]],
    ["task", ["View all", "Can't do this"]],
    ...["choice", "multiple-choice", "text", "form", "none"].map((name) => [name, ["View all"]]),
  ])(
    "a long %s offers only View all and declining, and can be answered only on the last page",
    (name, labels) => {
      const view = viewOf({ ...SAMPLES[name].item, blocks: TOO_LONG });
      const card = renderCard(view);
      expect([card.abridged, labelsOf(card)]).toEqual([true, labels]);
      const pages = pagesOf(view);
      expect(pages.map((page) => "submit" in page)).toEqual([false, true]);
      expect(textOf(pages[1].blocks)).toContain("THE END");
    },
  );

  test("any modal of a long item is View all, with Decline on the first page", () => {
    const view = viewOf({ blocks: TOO_LONG });
    expect(renderModal(view, "note")).toEqual(renderModal(view, "all"));
    expect(labelsOf(renderModal(view, "note"))).toEqual(["Next", "Decline"]);
  });

  test("a button cannot approve a long item, and can decline it", () => {
    const view = viewOf({ blocks: TOO_LONG });
    expect(replyFromControl(view, "approved", {})).toBeUndefined();
    expect(replyFromControl(view, "declined", {})).toEqual({ reply: "declined" });
  });

  test("View all is read-only once settled", () => {
    const pages = pagesOf(viewOf({ blocks: TOO_LONG }, { standing: answered({ reply: "approved" }) }));
    expect(pages.some((page) => page.submit)).toBe(false);
    expect(labelsOf(pages)).toEqual(["Next", "Back"]);
  });

  test("a page past the end is the last page", () => {
    const view = viewOf({ blocks: TOO_LONG });
    expect(renderModal(view, "all", { page: 99 })).toEqual(pagesOf(view).at(-1));
  });

  test("the fullest card still shows the longest note", () => {
    const note = "n".repeat(4000);
    const view = viewOf(
      { blocks: [markdown("q".repeat(5900))] },
      { standing: answered({ reply: "approved", note }, HELD) },
    );
    expect(renderCard(view).abridged).toBe(false);
    expect(wordsOn(view)).toContain(note);
  });

  test("an answer too long for the card is whole in View all", () => {
    const note = "😀".repeat(4000);
    const view = viewOf(
      { blocks: [markdown("q".repeat(5900))] },
      { standing: answered({ reply: "approved", note }) },
    );
    expect([renderCard(view).abridged, labelsOf(renderCard(view))]).toEqual([false, ["View all"]]);
    expect(textOf(ofType(pagesOf(view), "rich_text_quote"))).toBe(note);
  });
});

describe("what a newer Askwire wrote", () => {
  const known = viewOf({ blocks: [markdown("Known part")] });

  test("an unknown block leaves the rest readable, and no way to say yes", () => {
    const view = {
      ...known,
      content: { ...known.content, blocks: [{ type: "video" }, ...known.content.blocks] },
    };
    expect(wordsOn(view)).toMatch(/newer Askwire.*Known part/);
    expect(labelsOf(renderCard(view))).toEqual(["Decline"]);
    expect(renderModal(view, "note").submit).toBeUndefined();
    expect(replyFromControl(view, "approved", {})).toBeUndefined();
    expect(
      replyFromModal(view, "note", valuesOf(renderModal(known, "note"), { "Your decision": 0 })),
    ).toHaveProperty("errors");
  });

  test("an unknown response has no controls", () => {
    const view = { ...known, content: { ...known.content, response: { type: "ranking" } } };
    expect(wordsOn(view)).toContain("newer Askwire");
    expect(labelsOf(renderCard(view))).toEqual([]);
  });
});

describe("quorum", () => {
  const votes = [{ ...DEVELOPER, counts: true }];

  test("shows 1 of 2 with the voter, who can withdraw", () => {
    const view = viewOf({}, { quorum: 2, votes });
    expect(wordsOn(view)).toContain("*1 of 2* approved: <@U0DEV>");
    expect(labelsOf(renderCard(view))).toEqual(["Approve", "Decline", "Add a note…", "Undo"]);
  });

  test("can still be declined during the hold", () => {
    const standing = answered({}, HELD, { answer: { reply: "approved", by: [DEVELOPER, REVIEWER] } });
    const view = viewOf({}, { quorum: 2, votes, standing });
    expect(wordsOn(view)).toContain("by <@U0DEV> and <@U0REV>");
    expect(labelsOf(renderCard(view))).toEqual(["Undo", "Send now", "Decline"]);
  });
});

describe("notices", () => {
  const notice = { response: { type: "none" } };

  test("500 watchers fit the card, are all named in View all, and more can join", () => {
    const votes = watchers(500);
    const standing = answered({}, undefined, { answer: { reply: "acknowledged", by: [votes[0]] } });
    const view = viewOf(notice, { votes, standing });
    expect(validateMessage(renderCard(view))).toEqual([]);
    expect(wordsOn(view)).toContain("and 480 more");
    expect(labelsOf(renderCard(view))).toEqual(["Acknowledge", "View all"]);
    expect(new Set(pagesOf(view).flatMap(mentionsOf)).size).toBe(500);
  });

  test("a watcher does not count toward the quorum, and those awaited are named", () => {
    const votes = [
      { ...DEVELOPER, counts: true },
      { id: "U0GUEST", counts: false },
    ];
    const words = wordsOn(viewOf(notice, { quorum: 2, votes, awaited: [REVIEWER.id] }));
    expect(words).toContain("*1 of 2* acknowledged: <@U0DEV>");
    expect(words).toContain("Also seen by <@U0GUEST>");
    expect(words).toContain("Not yet: <@U0REV>");
  });
});

describe("expiry", () => {
  const reply = { reply: "chose", choices: ["Redis"] };
  const view = viewOf({ ...SAMPLES.choice.item, expiresInSeconds: 60, default: reply }, { expiresAt: NOW });

  test("an open card says when it expires, and what applies then", () => {
    expect(wordsOn(view)).toMatch(/the default is: Redis.*Expires <!date\^1799055000\^/);
  });

  test("an applied default is nobody's answer", () => {
    const card = renderCard({ ...view, standing: { status: "expired", answer: { ...reply, by: [] } } });
    expect(textOf(card.blocks)).toMatch(/Expired.*without an answer.*default applied: Redis/);
    expect(card.text + textOf(card.blocks)).not.toMatch(/Chosen|✅| by /);
  });

  test("a person's answer hides the default", () => {
    expect(wordsOn({ ...view, standing: answered({ reply: "chose", choices: ["Postgres"] }) })).not.toContain(
      "Redis",
    );
  });
});
