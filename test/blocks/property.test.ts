import * as fc from "fast-check";
import { expect, test } from "vitest";
import { renderCard } from "../../blocks/card.ts";
import { readControl } from "../../blocks/controls.ts";
import { renderChannelList, renderHome } from "../../blocks/home.ts";
import { renderModal } from "../../blocks/modal.ts";
import { renderAgentComment } from "../../blocks/thread.ts";
import { validateMessage, validateView } from "../../src/sandbox/validate.ts";
import { MARKER, randomItem } from "./random-views.ts";
import { labelsOf, mentionsOf, nodesOf, ofType, pagesOf, textOf } from "./reading.ts";
import { NOW } from "./views.ts";

const DRAWINGS = [{ files: { f1: "F1" } }, { detail: "linked-images" }, { detail: "plain" }];

class RandomItems extends fc.Arbitrary {
  generate = (random) => new fc.Value(randomItem(random), undefined);
  canShrinkWithoutContext = () => false;
  shrink = () => [].values();
}

const items = new RandomItems();
const check = (arbitrary, numRuns, holds) =>
  fc.assert(fc.property(arbitrary, holds), { seed: 20_270_104, numRuns });

/** Slack's refusals, strangers who are pinged, and characters that are still invisible. */
const harmIn = (payload) => [
  ...(payload.type ? validateView(payload) : validateMessage(payload)),
  ...mentionsOf(payload).filter((id) => !/^U(\d{10}|0DEV)$/.test(id)),
  ...(textOf(payload).match(/[\u202e\u200b\u{e0041}]/gu) ?? []),
];

/** The markers of `written` that nobody would find in these blocks. */
function lost(written, blocks) {
  const beside = nodesOf(blocks).flatMap((node) => node.url ?? node.language ?? node.initial_value ?? []);
  // The plain drawing marks a quote or a list item again on each page, even within a word.
  const shown = new Set(`${textOf(blocks).replace(/> |• |\d\. /g, "")} ${beside.join(" ")}`.match(MARKER));
  return (JSON.stringify(written).match(MARKER) ?? []).filter((marker) => !shown.has(marker));
}

/** Without what each page repeats, so that a word cut by a page break joins up. */
const readThrough = (pages) => [
  ...pages[0].blocks.slice(0, 2),
  ...pages.flatMap((page) =>
    page.blocks.slice(2).filter(({ type }) => type !== "context" && type !== "actions"),
  ),
];

test("every card fits Slack, pings nobody, and is abridged or not whatever its state and drawing", async () => {
  await check(items, 60, ({ view, standings }) => {
    const cards = standings.flatMap((standing) =>
      DRAWINGS.map((drawing) => renderCard({ ...view, standing }, drawing)),
    );
    expect(cards.flatMap(harmIn)).toEqual([]);
    expect(new Set(cards.map((card) => card.abridged)).size).toBe(1);
  });
});

test("a card that offers a yes shows every word of the question", async () => {
  const seen = new Set();
  await check(items, 200, ({ view }) => {
    const card = renderCard(view);
    const { response, ...content } = view.content;
    seen.add(card.abridged);
    const yeses = labelsOf(card).filter(
      (label) => !["View all", "Decline", "Can't do this", "Undo"].includes(label),
    );
    // A form's fields are read in its modal.
    const written = [content, response.type === "form" ? [] : response];
    expect(card.abridged ? yeses : lost(written, card.blocks)).toEqual([]);
  });
  expect(seen.size).toBe(2);
});

test("View all fits Slack, loses no word in any drawing, and takes an answer only at the end", async () => {
  await check(items, 50, ({ view, typed }) => {
    // A fence's language only colours its code, which the plain drawing does not do.
    const languages = ofType(pagesOf(view), "rich_text_preformatted").map(({ language }) => ({ language }));
    for (const drawing of DRAWINGS) {
      const pages = pagesOf(view, drawing);
      expect([...pages, renderModal(view, "form", { ...drawing, stale: { typed } })].flatMap(harmIn)).toEqual(
        [],
      );
      expect(lost(view.content, [...readThrough(pages), ...languages])).toEqual([]);
      expect(pages.findIndex((page) => page.submit)).toBe(pages.length - 1);
    }
  });
});

test("an answer is whole on the card, or else in View all", async () => {
  await check(items, 60, ({ view, standings, reply }) => {
    const settled = { ...view, standing: standings.find(({ status }) => status === "answered") };
    const card = renderCard(settled);
    const pages = labelsOf(card).includes("View all") ? pagesOf(settled) : undefined;
    expect(lost(reply, pages ? readThrough(pages) : card.blocks)).toEqual([]);
    expect(pages?.flatMap(harmIn) ?? []).toEqual([]);
  });
});

test("an agent's comment fits Slack and loses no word", async () => {
  await check(items, 60, ({ view }) => {
    for (const { text } of view.content.blocks.filter((block) => block.text)) {
      const messages = renderAgentComment(view.agent, text);
      expect(
        [...messages, ...renderAgentComment(view.agent, text, { detail: "plain" })].flatMap(harmIn),
      ).toEqual([]);
      expect(
        lost(
          text,
          messages.flatMap((message) => message.blocks.slice(1)),
        ),
      ).toEqual([]);
    }
  });
});

test("full lists fit Slack, and offer a yes only beside every word of a question", async () => {
  await check(fc.array(items, { minLength: 20, maxLength: 20 }), 10, (made) => {
    const listed = made.map(({ view, standings }, index) => ({
      view: { ...view, id: `item${index}`, standing: standings[index < 15 ? 0 : index - 12] },
      channel: "C1",
      link: `https://acme.slack.com/archives/C1/p${index}`,
    }));
    const lists = { waiting: listed.slice(0, 15), waitingTotal: 99, settled: listed.slice(15) };
    for (const list of DRAWINGS.flatMap((drawing) => [
      renderHome(lists, NOW, drawing),
      renderChannelList(lists, NOW, drawing),
    ])) {
      expect(harmIn(list)).toEqual([]);
      const yeses = ofType(list, "button")
        .map(readControl)
        .filter(({ pick }) => pick && pick !== "declined" && pick !== "not-done");
      const offered = listed.filter(({ view }) => yeses.some(({ itemId }) => itemId === view.id));
      expect(
        lost(
          offered.map(({ view }) => view.content),
          list.blocks,
        ),
      ).toEqual([]);
    }
  });
});
