import type { ActionsBlockElement } from "@slack/types";
import type { Reply } from "../../src/wire/reply.ts";
import type { ResponseOf } from "../../src/wire/responses.ts";
import { blockId, button, CONTROLS, INPUT_ACTION, type Target } from "../controls.ts";
import { bold, list, literal, paragraph, plain, richText, section } from "../elements.ts";
import { input, NOTE, numberedOption, option, textArea } from "../inputs.ts";
import type { Part } from "../paging.ts";
import { fitsLine, visible } from "../text.ts";
import type { Asking } from "./kind.ts";

type Choice = ResponseOf<"choice">;

/** Slack folds a sixth button away, and cuts a label near 30 characters. */
const MOST_BUTTONS = 4;
const LONGEST_BUTTON = 30;

const SELECTED = "selected";
const PICKER = "picker";
const CHOICE = "choice";

const numberedList = ({ options, recommended }: Choice) =>
  richText(
    list(
      "ordered",
      options.map(({ label, detail }) =>
        paragraph(
          bold(label),
          ...(label === recommended ? [literal("  ⭐\u00a0Recommended")] : []),
          ...(detail?.trim() ? [literal(`\n${detail}`)] : []),
        ),
      ),
    ),
  );

export function choice(asked: Choice): Asking {
  const { multiple, recommended } = asked;
  const labels = asked.options.map(({ label }) => label);
  const hasButtons =
    !multiple && labels.length <= MOST_BUTTONS && labels.every((label) => fitsLine(label, LONGEST_BUTTON));
  const isListed = !hasButtons || asked.options.some(({ detail }) => detail?.trim());
  const options = () => labels.map(isListed ? numberedOption : option);

  function chose(positions: number[]): Reply | undefined {
    const choices = labels.filter((_, position) => positions.includes(position));
    return choices.length > 0 ? { reply: "chose", choices } : undefined;
  }

  const buttons = (target: Target) =>
    labels.map((label, position) =>
      button(
        target,
        visible(label),
        { do: "answer", pick: String(position) },
        label === recommended ? "primary" : undefined,
      ),
    );

  const select = () => ({ action_id: INPUT_ACTION, placeholder: plain("Choose…"), options: options() });

  const submit = (target: Target): ActionsBlockElement[] => [
    ...(multiple ? [] : [{ type: "static_select", ...select() } as const]),
    button(target, "Submit", { do: "answer", pick: SELECTED }, "primary"),
  ];

  const picker = (target: Target): Part => ({
    ...section(plain("Choose one or more:")),
    block_id: blockId(target, PICKER),
    accessory: { type: "multi_static_select", ...select() },
  });

  return {
    wants: { open: "needs a decision", settled: "needed a decision" },
    parts: isListed ? [numberedList(asked)] : [],
    hint: !isListed && recommended !== undefined ? `⭐ Recommended: ${recommended}` : undefined,
    picker: multiple ? picker : undefined,
    controls: (target) => [
      ...(hasButtons ? buttons(target) : submit(target)),
      button(target, "Other…", { do: "open", modal: "other" }),
    ],
    pick: (pick, entered) =>
      chose(pick === SELECTED ? entered.picks(multiple ? PICKER : CONTROLS) : [Number.parseInt(pick)]),
    modal: { kind: "other", title: "Another answer" },
    submit: "Submit",
    inputs(target, modal) {
      if (modal === "other") {
        const hint = isListed ? "" : `Instead of: ${labels.join(" · ")}`;
        return [input(target, NOTE, "Your answer", textArea({ focus_on_load: true }), { hint })];
      }
      const type = multiple ? "checkboxes" : "radio_buttons";
      return [
        input(target, CHOICE, "Your choice", { type, options: options() }, { optional: true }),
        input(target, NOTE, "A note, or another answer in your own words", textArea(), { optional: true }),
      ];
    },
    read(entered) {
      const note = entered.text(NOTE);
      const reply =
        chose(entered.picks(CHOICE)) ?? (note.trim() ? ({ reply: "answered" } as const) : undefined);
      return reply
        ? { reply: { ...reply, note } }
        : { errors: { [NOTE]: "Choose an option, or write an answer." } };
    },
  };
}
