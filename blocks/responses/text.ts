import type { ResponseOf } from "../../src/wire/responses.ts";
import { button } from "../controls.ts";
import { literal, paragraph, richText } from "../elements.ts";
import { input, NOTE, textArea } from "../inputs.ts";
import type { Asking } from "./kind.ts";

export const text = ({ placeholder = "" }: ResponseOf<"text">): Asking => ({
  wants: { open: "has a question", settled: "had a question" },
  // Part of the question, so that someone who answers in the thread has read it too.
  parts: placeholder.trim() ? [richText(paragraph(literal(placeholder, { italic: true })))] : [],
  controls: (target) => [button(target, "Reply…", { do: "open", modal: "reply" }, "primary")],
  modal: { kind: "reply", title: "Reply" },
  submit: "Send",
  inputs: (target, modal) => [
    input(target, NOTE, "Your answer", textArea({ focus_on_load: modal === "reply" })),
  ],
  read(entered) {
    const note = entered.text(NOTE);
    return note.trim() ? { reply: { reply: "answered", note } } : { errors: { [NOTE]: "Write an answer." } };
  },
});
