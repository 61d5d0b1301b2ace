import { expect, test } from "vitest";
import { renderCard } from "../../blocks/card.ts";
import { readControl } from "../../blocks/controls.ts";
import { renderChannelList, renderHelp, renderHome } from "../../blocks/home.ts";
import { renderModal } from "../../blocks/modal.ts";
import { validateMessage, validateView } from "../../src/sandbox/validate.ts";
import { ofType, sketch } from "./reading.ts";
import { answered, HELD, NOW, SAMPLES, standingsWith, viewOf } from "./views.ts";

function sketchMessage(name, message) {
  expect(validateMessage(message)).toEqual([]);
  return `===== ${name}\nnotifies: ${message.text}\n${sketch(message.blocks)}\n`;
}

function sketchView(name, view) {
  expect(validateView(view)).toEqual([]);
  const frame = [view.title, view.close, view.submit].flatMap((each) => each?.text ?? []).join(" | ");
  return `===== ${name}\n${frame}\n${sketch(view.blocks)}\n`;
}

test.each(Object.entries(SAMPLES))(
  "a %s is drawn as recorded in every state",
  async (name, { item, reply }) => {
    const open = viewOf(item);
    const cards = Object.entries(standingsWith(reply)).map(([state, standing]) =>
      sketchMessage(state, renderCard({ ...open, standing })),
    );
    const kinds = ofType(renderCard(open), "button").flatMap((button) => readControl(button).modal ?? []);
    const drawn = [
      ...cards,
      sketchMessage("updated", renderCard({ ...open, revision: 2 })),
      sketchMessage("plain", renderCard(open, { detail: "plain" })),
      ...[...kinds, "all"].map((kind) => sketchView(`modal ${kind}`, renderModal(open, kind))),
      sketchView("modal when settled", renderModal({ ...open, standing: answered(reply) }, "all")),
    ];
    await expect(drawn.join("\n")).toMatchFileSnapshot(`goldens/${name}.txt`);
  },
);

test("the Block Kit of a card and its modal is as recorded", async () => {
  const view = viewOf(SAMPLES.approval.item);
  const json = JSON.stringify({ card: renderCard(view), modal: renderModal(view, "note") }, null, 2);
  await expect(`${json}\n`).toMatchFileSnapshot("goldens/approval.json");
});

test("Home, the channel's list and the help are drawn as recorded", async () => {
  const listed = (view) => ({
    view,
    channel: "C0OPS",
    link: `https://acme.slack.com/archives/C0OPS/${view.id}`,
  });
  const waiting = Object.entries(SAMPLES).map(([id, { item }]) => listed(viewOf(item, { id })));
  const settled = [HELD, undefined].map((handoff, index) =>
    listed(viewOf({}, { id: `settled${index}`, standing: answered({ reply: "approved" }, handoff) })),
  );
  const drawn = [
    sketchView("home", renderHome({ waiting, waitingTotal: 20, settled }, NOW)),
    sketchView("empty home", renderHome({ waiting: [], waitingTotal: 0, settled: [] }, NOW)),
    sketchMessage(
      "channel",
      renderChannelList({ waiting: waiting.slice(0, 2), waitingTotal: 2, settled }, NOW),
    ),
    sketchMessage("help", renderHelp()),
  ];
  await expect(drawn.join("\n")).toMatchFileSnapshot("goldens/lists.txt");
});
