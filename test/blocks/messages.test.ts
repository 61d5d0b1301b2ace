import { describe, expect, test } from "vitest";
import { replyFromControl } from "../../blocks/answers.ts";
import { renderChannelList, renderHome } from "../../blocks/home.ts";
import { renderPrivate } from "../../blocks/private.ts";
import { renderAgentComment, renderNote } from "../../blocks/thread.ts";
import { validateMessage } from "../../src/sandbox/validate.ts";
import { labelsOf, mentionsOf, ofType, sketch, textOf, valuesOf } from "./reading.ts";
import { answered, HELD, markdown, NOW, SAMPLES, viewOf, watchers } from "./views.ts";

describe("the bot's own lines", () => {
  test("a private notice names only the people it is given", () => {
    const notice = renderPrivate("U1 or S1 may answer, not U12, <@U2> or <!here>", { people: ["U1", "S1"] });
    expect(sketch(notice.blocks)).toBe("@U1 or @S1 may answer, not U12, <@U2> or <!here>");
    expect(new Set(mentionsOf(notice))).toEqual(new Set(["U1", "S1"]));
  });

  test("a private notice fits with 500 people", () => {
    const people = watchers(500).map(({ id }) => id);
    expect(validateMessage(renderPrivate(people.join(", "), { people }))).toEqual([]);
  });

  test("a private notice offers the controls asked for", () => {
    const offer = { view: viewOf(), controls: ["undo", "send-now", "view-all"] };
    expect(labelsOf(renderPrivate("Held.", { offer }))).toEqual(["Undo", "Send now", "View all"]);
  });

  test("a note mentions each of its people, whether or not it has a place for them", () => {
    expect(sketch(renderNote("Still waiting for U1.", ["U1", "S2"]).blocks)).toBe(
      "@S2 Still waiting for @U1.",
    );
  });
});

test("an agent's long comment takes several messages, keeps its numbering and pings nobody", () => {
  const lines = Array.from({ length: 450 }, (_, index) => `${index + 1}. <!channel>`);
  const messages = renderAgentComment("bot", lines.join("\n"));
  expect(messages.length).toBeGreaterThan(1);
  expect([...messages.flatMap(validateMessage), ...messages.flatMap(mentionsOf)]).toEqual([]);
  expect(sketch(ofType(messages, "rich_text"))).toBe(lines.join("\n"));
});

describe.each([
  ["Home", renderHome],
  ["a channel's list", renderChannelList],
])("%s", (_, render) => {
  const listed = (view, index) => ({
    view: { ...view, id: `item${index}` },
    channel: "C1",
    link: "https://acme.slack.com/p1",
  });
  const listOf = (views, more) =>
    render({ waiting: views.map(listed), waitingTotal: views.length, settled: [], ...more }, NOW);

  test("offers a yes beside a question that it shows whole", () => {
    const list = listOf([viewOf({ blocks: [markdown("All green.")] })]);
    expect(textOf(list.blocks)).toMatch(/release-bot.*5 min ago.*session running.*All green/);
    expect(labelsOf(list)).toContain("Approve");
  });

  test.each([markdown("word ".repeat(400)), { type: "image", alt: "Chart", url: "https://e.com/a.png" }])(
    "offers no yes where it leaves a $type out",
    (block) => expect(labelsOf(listOf([viewOf({ blocks: [block] })]))).toEqual(["View all", "Decline"]),
  );

  test("keeps the selections of two items apart", () => {
    const view = viewOf(SAMPLES["long-choice"].item);
    const [first] = Object.entries(valuesOf(listOf([view, view]), { select: 1 }));
    const values = Object.fromEntries([first]);
    expect(replyFromControl({ ...view, id: "item0" }, "selected", values)).toBeDefined();
    expect(replyFromControl({ ...view, id: "item1" }, "selected", values)).toBeUndefined();
  });

  test("lists fifteen items and says how many more wait", () => {
    const words = textOf(listOf(Array(15).fill(viewOf()), { waitingTotal: 40 }).blocks);
    expect(words.match(/Deploy\?/g)).toHaveLength(15);
    expect(words).toContain("25 more are waiting");
  });

  test("offers Undo on a held answer", () => {
    const settled = [listed(viewOf({}, { standing: answered({ reply: "approved" }, HELD) }), 0)];
    expect(labelsOf(listOf([], { settled }))).toContain("Undo");
  });
});
