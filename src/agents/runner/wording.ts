import { MAX } from "../../wire/bounds.ts";
import type { Delivery, DeliveryAsRead } from "../../wire/delivery.ts";
import { nameOf } from "../../wire/wording.ts";
import type { Message } from "./runtime.ts";

// What the runner itself writes to the model, and how the model's words are fitted into Slack.

type Of<Type> = Extract<Delivery, { type: Type }>;

export const isOfType = <Type extends Delivery["type"]>(
  delivery: DeliveryAsRead,
  type: Type,
): delivery is Of<Type> => delivery.type === type;

const HOW_TO_TALK =
  "A person started this session from Slack. The final message of each of your turns is posted in its thread, and " +
  "their replies reach you as messages. To ask for something, call Askwire's post_to_inbox, do what does not depend " +
  "on the answer, and end your turn: the answer comes as a message. Never wait or poll for it, whatever a tool's " +
  "result suggests.";

export const briefingFor = (start?: Of<"session.start">["data"]) =>
  [HOW_TO_TALK, start?.repository && `The repository is ${start.repository}.`, start?.instructions]
    .filter(Boolean)
    .join("\n\n");

export function messageFor(delivery: DeliveryAsRead): Message {
  // Besides naming the writer, this keeps a bare "approve" from passing for the answer to a runtime's prompt.
  const lead = isOfType(delivery, "session.message") ? `${nameOf(delivery.data.by)} wrote in Slack:\n\n` : "";
  return { id: delivery.id, text: lead + delivery.data.text, isFirst: delivery.type === "session.start" };
}

/** Pieces that Askwire accepts, of at most `max` characters each, and broken between lines where there are any. */
export async function piecesOf(text: string, max: number = MAX.message) {
  let rest = text.replaceAll("\0", "");
  // The server masks each piece by itself, and would miss a credential that was cut in two.
  if (rest.length > max) rest = (await import("../../secrets/mask.ts")).maskCredentials(rest).text;
  const pieces: string[] = [];
  while (rest.length > max) {
    const lineEnd = rest.lastIndexOf("\n", max - 1) + 1;
    const splitsPair = (rest.codePointAt(max - 1) ?? 0) > 0xffff;
    const end = lineEnd > max / 2 ? lineEnd : max - Number(splitsPair);
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...pieces, rest].filter((piece) => piece.trim()).map((piece) => piece.toWellFormed());
}
