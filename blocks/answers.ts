import { describeFault, fitReply, isRefusing, type Reply } from "../src/wire/reply.ts";
import { isKnownResponse } from "../src/wire/responses.ts";
import { isStorable } from "../src/wire/text.ts";
import { blockId, FORMAT, type ModalKind, readModalKind, readTarget } from "./controls.ts";
import { enteredFor, NOTE, type Values } from "./inputs.ts";
import { isAbridged, isUnderstood } from "./question.ts";
import { askingFor } from "./responses/index.ts";
import type { ItemView } from "./view.ts";

export type { Values } from "./inputs.ts";

/** Undefined for Submit with nothing selected, and for a pick that this item's card does not offer. */
export function replyFromControl(view: ItemView, pick: string, values: Values): Reply | undefined {
  const reply = askingFor(view.content.response).pick?.(pick, enteredFor(view, values));
  return reply && (isRefusing(reply) || (isUnderstood(view) && !isAbridged(view))) ? reply : undefined;
}

export function readModal(
  privateMetadata: string,
): { itemId: string; round: string; modal: ModalKind } | undefined {
  const [format, kind, written] = privateMetadata.split("\n");
  const modal = readModalKind(kind);
  const target = readTarget(written);
  return format === FORMAT && modal && target ? { ...target, modal } : undefined;
}

/** Errors are keyed by the block id of their input, as Slack wants them. */
export function replyFromModal(
  view: ItemView,
  modal: ModalKind,
  values: Values,
): { reply: Reply } | { errors: Record<string, string> } {
  const { response } = view.content;
  const asking = askingFor(response);
  const errorAt = (id: string, message: string) => ({ errors: { [id]: message } });
  const anyInput = () => asking.inputs(view, modal)[0]?.block_id ?? blockId(view, NOTE);

  if (!isKnownResponse(response) || !isUnderstood(view)) {
    return errorAt(anyInput(), "A newer Askwire is needed to answer this.");
  }
  const broken = typedTexts(values).find(({ text }) => !isStorable(text));
  if (broken) return errorAt(broken.blockId, "This holds a NUL or half a character. Type it again.");

  const reading = asking.read(enteredFor(view, values));
  if ("errors" in reading) {
    const entries = Object.entries(reading.errors).map(([name, message]) => [blockId(view, name), message]);
    return { errors: Object.fromEntries(entries) };
  }
  const fit = fitReply(response, reading.reply);
  return "reply" in fit ? fit : errorAt(anyInput(), fit.faults.map(describeFault).join("; "));
}

/** Everything that the person typed, whichever round the modal was for. */
export const typedTexts = (values: Values): { blockId: string; text: string }[] =>
  Object.entries(values).flatMap(([id, inputs]) =>
    Object.values(inputs).flatMap(({ value }) => (value?.trim() ? [{ blockId: id, text: value }] : [])),
  );
