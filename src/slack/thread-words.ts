import { MAX } from "../wire/bounds.ts";
import type { Reply } from "../wire/reply.ts";
import type { Response, ResponseOf } from "../wire/responses.ts";

type Reading = { reply: Reply } | { comment: true; ambiguous?: string };

/** Reads a thread reply as an answer where the whole of it is unmistakable, and else as a comment. */
export function readThreadReply(response: Response, markdown: string): Reading {
  const text = markdown.trim();
  if (text === "") return { comment: true };
  switch (response.type) {
    case "text":
      return { reply: { reply: "answered", note: markdown } };
    case "approval":
      return readDecline(text) ?? readWord(text, "approve", "approved");
    case "task":
      return readWord(text, "done", "done");
    case "none":
      return readWord(text, "ack", "acknowledged");
    case "choice":
      return readChoice(response, text);
    case "form":
      return { comment: true };
  }
}

/** A yes takes no note: "approve: but only after 5" is a condition, which an agent could act past. */
const readWord = (text: string, word: string, reply: Reply["reply"]): Reading =>
  spellings(text).includes(word) ? { reply: { reply } } : { comment: true };

function readDecline(text: string): Reading | undefined {
  const [opening = ""] = /^(\*\*|_|`|)decline(?:\1:|:\1)/i.exec(text) ?? [];
  const note = text.slice(opening.length).trim();
  if (opening && note) return { reply: { reply: "declined", note } };
  return opening || spellings(text).includes("decline") ? { reply: { reply: "declined" } } : undefined;
}

/** Undoes what keyboards and Slack do to typing. Struck-out or quoted words are not unwrapped: they are not meant. */
const plain = (text: string) =>
  text
    .normalize("NFC")
    .replace(/\u200B|\uFE0E|\uFE0F/g, "")
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"')
    .replace(/[–—]|--/g, "-")
    .replaceAll("…", "...")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^(\*{0,2})(_?)(`?)(.+)\3\2\1$/, "$4");

const folded = (text: string) => plain(text).toLowerCase();

/** With and without a closing full stop, which may stand inside or outside the emphasis. */
const spellings = (text: string) => [folded(text), folded(folded(text).replace(/(?<!\.)[.。]$/, ""))];

const MAX_PART = MAX.label * 2;
const MAX_SEPARATORS = 30;
const SEPARATOR = /(?:[,;\n] ?)?(?<=[\s,;])(?:and|&|\+) |[,;\n]/gi;

function readChoice({ options, multiple }: ResponseOf<"choice">, text: string): Reading {
  if (text.length > MAX_PART * options.length) return { comment: true };
  const labels = options.map(({ label }) => label);
  const optionsMeant = optionFinder(labels);
  const readings = optionsMeant(text).map((at) => [at]);
  if (multiple) readings.push(...readList(text, optionsMeant));
  const [first] = readings;
  if (!first) return { comment: true };
  if (readings.every((reading) => reading.join() === first.join())) {
    return { reply: { reply: "chose", choices: labels.filter((_, at) => first.includes(at)) } };
  }
  // The labels stay out of the sentence, so that it is safe to send as it is.
  const cause = /\d/.test(text) ? "one option's position or another's label" : "more than one option";
  return {
    comment: true,
    ambiguous: `That could mean ${cause}, so it went to the agent as a comment. Please choose on the card.`,
  };
}

/** Gives the positions of every option that a text could name. */
function optionFinder(labels: string[]) {
  const options = labels.map((label, at) => ({
    at,
    number: `${at + 1}`,
    names: spellings(label),
    typings: couldBeTyped(label.trim()),
    // Beside "2 replicas" and "4 replicas", a bare 2 is hardly a vote for four.
    amount: /^(\d)[ %]/.exec(label)?.[1],
  }));
  return (text: string) => {
    const forms = spellings(text);
    const named = options.filter(({ names }) => names.some((name) => forms.includes(name)));
    const closest = named.filter(({ typings }) => typings.includes(text.trim()));
    const position = options.find(({ number }) => forms.includes(number))?.number;
    const numbered = options.filter(
      ({ number, amount, names }) =>
        (position !== undefined && (position === number || position === amount)) ||
        names.some((name) => forms.includes(`${number}. ${name}`)),
    );
    return [...(closest.length > 0 ? closest : named), ...numbered].map(({ at }) => at);
  };
}

/** Phones capitalise the first letter and add the full stop, so neither tells two labels apart. */
const couldBeTyped = (label: string) =>
  [label, label.charAt(0).toUpperCase() + label.slice(1)].flatMap((typed) => [typed, `${typed}.`]);

/** Every way to read the text as a list of different options. Labels may hold separators themselves. */
function readList(text: string, optionsMeant: (part: string) => number[]): number[][] {
  const list = text.replace(/^- /gm, "").replace(/\n\s*/g, "\n");
  const separators = /^[\d ]+\.?$/.test(list) ? / +/g : SEPARATOR;
  const cuts = Array.from(
    list.matchAll(separators),
    ({ 0: mark, index }) => [index, index + mark.length] as const,
  );
  if (cuts.length > MAX_SEPARATORS) return [];
  const known = new Map<number, number[][]>();

  function readFrom(start: number): number[][] {
    const remembered = known.get(start);
    if (remembered) return remembered;
    const readings = new Map<string, number[]>();
    for (const [end, next] of [...cuts, [list.length, undefined] as const]) {
      if (end <= start || end - start > MAX_PART) continue;
      for (const at of optionsMeant(list.slice(start, end))) {
        for (const rest of next === undefined ? [[]] : readFrom(next)) {
          const reading = [at, ...rest].sort((a, b) => a - b);
          if (new Set(reading).size === reading.length) readings.set(reading.join(), reading);
        }
      }
    }
    known.set(start, [...readings.values()]);
    return [...readings.values()];
  }
  return readFrom(0);
}
