import { type Command, CommanderError } from "commander";
import type { Standing } from "../client/api.ts";
import type { Answer, Item } from "../wire/item.ts";
import { describeAnswer } from "../wire/wording.ts";
import { EXIT } from "./connection.ts";
import { oneLine, print, printAsJson, say } from "./terminal.ts";

export const EXIT_CODES_HELP = `
Exit codes:
  0  approved, done or answered      4  expired, closed or superseded
  3  declined or not done            5  the server is out of reach
  1  any other error                 2  wrong usage, or --help`;

/** In `askwire ask "$title" && deploy` the title may be `--help`, on a terminal too, and 0 would read as a yes. */
export const withHelpAsUsage = (command: Command) =>
  command.exitOverride((error) => {
    throw error.code === "commander.helpDisplayed"
      ? new CommanderError(EXIT.error, error.code, error.message)
      : error;
  });

/** Follows a wait for the progress line, and says once what a log should have too. */
export function watchWait(hint: string) {
  let isOut = false;
  let cardError: string | undefined;
  return {
    describe: () => `${isOut ? "Waiting for the server" : "Waiting for an answer"}. ${hint}`,
    onRetry: (error: Error) => {
      if (!isOut) say(`${error.message} Trying again.`);
      isOut = true;
    },
    onOpen: ({ card }: Item) => {
      if (isOut) say("The server is back.");
      isOut = false;
      if (card.state === "failed" && card.error !== cardError)
        say(`Slack will not show the card yet: ${card.error}`);
      cardError = card.error;
    },
  };
}

/** Only these words are a yes, so that a reply of a newer kind is never taken for one. */
const YES = ["approved", "done", "chose", "answered", "submitted", "acknowledged"];

function linesOf({ reply, choices, values, note = "" }: Answer) {
  if (reply === "answered") return [note];
  return (
    choices?.map(oneLine) ??
    values?.map(({ label, value }) => `${oneLine(label)}\t${oneLine(String(value))}`) ??
    []
  );
}

function sentenceOf({ status, answer, item }: Standing) {
  if (answer) return describeAnswer(answer);
  if (status === "closed") return `It was closed: ${JSON.stringify(item.closedReason)}`;
  if (status === "superseded")
    return `It was posted again, as revision ${item.revision}, so this one gets no answer.`;
  return status === "open" ? "It is still open." : "Nobody answered in time.";
}

/** Prints the answer, says how the wait ended, and gives the exit code. */
export function reportOutcome(standing: Standing, json?: boolean) {
  const { status, answer } = standing;
  say(sentenceOf(standing));
  if (json) printAsJson({ ...standing.item, status });
  else if (status === "answered" && answer) linesOf(answer).forEach(print);
  if (status === "answered" && answer) return YES.includes(answer.reply) ? EXIT.yes : EXIT.no;
  return status === "open" ? EXIT.stillOpen : EXIT.noAnswer;
}
