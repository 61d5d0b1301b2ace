import { MAX } from "../../src/wire/bounds.ts";
import { NOW, standingsWith, viewOf, watchers } from "./views.ts";

const PINGS = ["<!channel>", "<@U0EVIL>", "@here", "<!subteam^S0EVIL>", "&lt;!here&gt;"];
const MARKUP = [
  "*",
  "**",
  "_",
  "~~",
  "`",
  "\n```",
  "\n```\n",
  "[",
  "]",
  "](",
  ")",
  "![",
  "](https://e.com/a)",
  '](x "',
  '")',
  "]: x",
  "\n[",
  "<",
  "\\",
  " https://e.com/",
];
const LAYOUT = [
  " ",
  " ",
  "\n",
  "\n\n",
  "\r\n",
  "\t",
  "\n- ",
  "\n  - ",
  "\n1. ",
  "\n0. ",
  "\n> ",
  "> ",
  "\n# ",
  "\n\n---\n",
  "|",
  "\n\n|a|b|\n|-|-|\n|",
  "\n    ",
];
const ODD = ["\u202e", "\u200b", "\u{e0041}", "\u{e0042}", "\u0007", "😀", "&", "é"];
const ALPHABETS = [
  [...PINGS, ...MARKUP, ...LAYOUT, ...ODD],
  [...MARKUP, ...LAYOUT],
  LAYOUT,
  ODD,
  [" plain words "],
  ["😀"],
];

/** A word that occurs once in an item, so that its loss can be seen. */
export const MARKER = /zq\d+qz/g;

/** An item and an answer to it, each length as likely to be at its bound as anywhere below. */
export function randomItem(random) {
  const upTo = (most, least = 1) => random.nextInt(least, most);
  const oneOf = (values) => values[upTo(values.length - 1, 0)];
  const maybe = (make) => (upTo(2) === 1 ? make() : undefined);
  const isSmall = upTo(3) === 1;
  const size = (most, least = 1) =>
    oneOf([
      isSmall ? least : most,
      upTo(isSmall ? Math.min(most, 200) : most, least),
      upTo(Math.min(most, 40), least),
    ]);
  const some = (most, make, least = 1) => Array.from({ length: size(most, least) }, make);
  let markers = 0;

  function text(most) {
    const alphabet = oneOf(ALPHABETS);
    let written = `zq${markers++}qz`;
    for (let left = size(most) - written.length; ;) {
      const next = upTo(8) === 1 ? `zq${markers++}qz` : oneOf(alphabet);
      left -= Array.from(next).length;
      if (left < 0) return written;
      written += next;
    }
  }
  const label = () => text(MAX.label);
  const url = () => `https://e.com/${oneOf(["a", "a", "😀"]).repeat(size(MAX.url - 14))}`;

  const blocks = [
    () => ({ type: "markdown", text: text(MAX.blockText) }),
    () => ({ type: "markdown", text: text(MAX.blockText).replace(/^zq\d+qz/, "") || "a" }),
    () => ({
      type: "code",
      text: text(MAX.blockText),
      language: "ts",
      ...maybe(() => ({ repo: "a/b", path: text(MAX.path), startLine: 1 })),
    }),
    () => ({ type: "diff", text: text(MAX.blockText) }),
    () => ({ type: "link", url: url(), label: label() }),
    () => ({ type: "image", alt: text(MAX.alt), ...(maybe(() => ({ url: url() })) ?? { fileId: "f1" }) }),
  ];
  const fields = [
    () => [{ type: "text", default: maybe(() => text(MAX.value)) }, text(MAX.value)],
    () => [{ type: "number", default: maybe(() => 1e300) }, -1e-300],
    () => [{ type: "boolean", default: maybe(() => true) }, true],
    (options = some(MAX.options, label, 2)) => [
      { type: "select", options, default: maybe(() => options[1]) },
      options[0],
    ],
  ];
  const [response, given] = oneOf([
    () => [{ type: "approval" }, { reply: "declined" }],
    () => [{ type: "task" }, { reply: "not-done" }],
    () => [{ type: "none" }, { reply: "acknowledged" }],
    () => [{ type: "text", placeholder: maybe(label) }, { reply: "answered" }],
    () => {
      const options = some(MAX.options, () => ({ label: label(), detail: maybe(() => text(MAX.detail)) }), 2);
      const multiple = maybe(() => true);
      const choices = options.slice(0, multiple ? MAX.options : 1).map((option) => option.label);
      return [
        { type: "choice", options, multiple, recommended: maybe(() => choices[0]) },
        { reply: "chose", choices },
      ];
    },
    () => {
      const made = some(MAX.fields, () => [label(), ...oneOf(fields)()]);
      return [
        { type: "form", fields: made.map(([name, field]) => ({ ...field, label: name })) },
        { reply: "submitted", values: made.map(([name, , value]) => ({ label: name, value })) },
      ];
    },
  ])();

  const reply = { ...given, note: text(MAX.note) };
  const fallback = maybe(() => ({ ...given, note: text(MAX.note) }));
  const people = ["approval", "none"].includes(response.type) ? watchers(size(MAX.people, 0)) : [];
  const view = viewOf(
    {
      title: label(),
      blocks: some(MAX.blocks, () => oneOf(blocks)(), 0),
      response,
      priority: "urgent",
      expiresInSeconds: 60,
      default: fallback,
    },
    {
      agent: "a_".repeat(size(MAX.name / 2)),
      session: { name: "s", label: label(), state: "ended" },
      revision: 2,
      masked: 3,
      expiresAt: NOW,
      mentions: watchers(size(3 * MAX.notify, 0)).map(({ id }) => id),
      quorum: people.length + 1,
      votes: people.map((person) => ({ ...person, counts: upTo(2) === 1 })),
      awaited: people.map(({ id }) => id),
    },
  );
  const error = text(MAX.reason);
  const usual = standingsWith(reply);
  const standings = [
    ...Object.values(usual),
    { ...usual.unconfirmed, handoff: { state: "unconfirmed", error } },
    { status: "open", reopened: { cause: "undeliverable", error } },
    { status: "closed", reason: text(MAX.reason) },
    { status: "expired", answer: fallback && { ...fallback, by: [] } },
  ];
  return { view, standings, reply, typed: some(MAX.fields, () => text(MAX.value)) };
}
