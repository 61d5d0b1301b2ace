import type { Command } from "commander";
import { type Api, randomId } from "../client/api.ts";
import type { Item } from "../wire/item.ts";
import type { FieldValue, Reply } from "../wire/reply.ts";
import type { Field } from "../wire/responses.ts";
import { describeAnswer, describeReply } from "../wire/wording.ts";
import { connected, EXIT } from "./connection.ts";
import { each } from "./item-options.ts";
import { wholeNumber } from "./option-types.ts";
import { print, printAsJson, say } from "./terminal.ts";

const WORDS = {
  approve: "approved",
  decline: "declined",
  done: "done",
  notDone: "not-done",
  acknowledge: "acknowledged",
} as const;

interface Options extends Partial<Record<keyof typeof WORDS, boolean>> {
  choice?: string[];
  value?: string[];
  text?: string;
  note?: string;
  revision: number;
  json?: boolean;
}

const BOOLEANS = new Map(Object.entries({ true: true, yes: true, false: false, no: false }));

export function define(command: Command) {
  command
    .argument("<id>", "the item's id, from askwire list")
    .option("--approve", "say yes to an approval")
    .option("--decline", "say no to an approval")
    .option("--done", "a task is done")
    .option("--not-done", "a task cannot be done")
    .option("--acknowledge", "a notice has been seen")
    .option("--choice <label>", "choose this option; repeat it where several are allowed", each)
    .option("--value <label=value>", "fill in this field of a form; repeat it", each)
    .option("--text <words>", "answer in your own words")
    .option("--note <words>", "add a note")
    .option("--revision <n>", "the revision that you read", wholeNumber, 1)
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      `
With no answer given, it shows the whole item. ASKWIRE_TOKEN must be a person's token: type
/askwire token in Slack. Exit code 4 means that the question has changed or is already settled.`,
    )
    .action((id: string, options: Options) => {
      const replies = repliesIn(options);
      if (replies.length > 1) command.error("error: give only one answer");
      if (options.note !== undefined && (options.text !== undefined || replies.length === 0)) {
        command.error("error: --note goes with an answer other than --text");
      }
      return connected({}, ({ api }) =>
        replies[0] ? answer(api, id, replies[0], options) : show(api, id, options),
      );
    });
}

function repliesIn({ choice, value, text, note, ...flags }: Options) {
  const replies: Reply[] = Object.entries(WORDS)
    .filter(([flag]) => flag in flags)
    .map(([, reply]) => ({ reply, note }));
  if (choice) replies.push({ reply: "chose", choices: choice, note });
  if (value) replies.push({ reply: "submitted", note });
  if (text !== undefined) replies.push({ reply: "answered", note: text });
  return replies;
}

async function show(api: Api, id: string, { json }: Options) {
  const item = await api.view(id);
  if (json) printAsJson(item);
  else print((await import("./question.ts")).describeQuestion(item));
}

async function answer(api: Api, id: string, reply: Reply, { revision, value, json }: Options) {
  const given = value ? { ...reply, values: valuesFor(await api.view(id), value) } : reply;
  const result = await api.answer(id, { ...given, revision, clientKey: randomId() });
  const { item, taken } = result;
  if (json) printAsJson(result);
  if (taken)
    say(`You ${describeReply(given)}${item.status === "open" ? " It needs more people's answers." : ""}`);
  else if (item.revision !== revision) {
    say(`Not taken: the item stands at revision ${item.revision}. Read it with: askwire answer ${id}`);
  } else say(`Not taken: ${item.answer?.by.length ? describeAnswer(item.answer) : `it has ${item.status}.`}`);
  return taken ? EXIT.yes : EXIT.noAnswer;
}

/** A field that is left out keeps its default, as it does in Slack. */
function valuesFor({ response }: Item, pairs: string[]): FieldValue[] {
  const fields = "fields" in response ? response.fields : [];
  // The longest label first, since a label may itself hold "=".
  const longestFirst = fields.toSorted((a, b) => b.label.length - a.label.length);
  const given = pairs.map((pair) => {
    const field = longestFirst.find(({ label }) => pair.startsWith(`${label}=`));
    if (!field)
      throw new Error(
        `--value ${JSON.stringify(pair)} names no field of this item. Write it as LABEL=VALUE.`,
      );
    return { label: field.label, value: typed(field, pair.slice(field.label.length + 1)) };
  });
  const defaults = fields.flatMap(({ label, default: value }) =>
    value === undefined || given.some((pair) => pair.label === label) ? [] : [{ label, value }],
  );
  return [...given, ...defaults];
}

/** What does not fit stays text, and the server says what the field takes. */
function typed({ type }: Field, text: string) {
  if (type === "boolean") return BOOLEANS.get(text.trim().toLowerCase()) ?? text;
  return type === "number" && text.trim() && Number.isFinite(Number(text)) ? Number(text) : text;
}
