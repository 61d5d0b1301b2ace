import type { Reply } from "../../src/wire/reply.ts";
import { button, type Target } from "../controls.ts";
import { input, NOTE, option, textArea } from "../inputs.ts";
import type { Asking } from "./kind.ts";

interface Side {
  label: string;
  reply: Reply["reply"];
}

const DECISION = "decision";

/** A yes or a no, with an optional note. */
export function decision(wants: Asking["wants"], yes: Side, no: Side & { style?: "danger" }): Asking {
  const sides = [yes, no];
  const decline = (target: Target) => button(target, no.label, { do: "answer", pick: no.reply }, no.style);
  return {
    wants,
    decline,
    controls: (target) => [
      button(target, yes.label, { do: "answer", pick: yes.reply }, "primary"),
      decline(target),
      button(target, "Add a note…", { do: "open", modal: "note" }),
    ],
    pick(pick) {
      const side = sides.find(({ reply }) => reply === pick);
      return side && { reply: side.reply };
    },
    modal: { kind: "note", title: "Add a note" },
    submit: "Submit",
    // Neither side is preselected: a note typed to explain a no must not go out with a yes.
    inputs: (target) => [
      input(target, DECISION, "Your decision", {
        type: "radio_buttons",
        options: sides.map(({ label }, position) => option(label, position)),
      }),
      input(target, NOTE, "Note", textArea(), { optional: true }),
    ],
    read(entered) {
      const side = sides[entered.picks(DECISION)[0] ?? -1];
      return side
        ? { reply: { reply: side.reply, note: entered.text(NOTE) } }
        : { errors: { [DECISION]: `Choose “${yes.label}” or “${no.label}”.` } };
    },
  };
}
