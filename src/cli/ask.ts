import { type Command, Option } from "commander";
import { askAndWait, type TakenBack } from "../client/ask.ts";
import { Unreachable } from "../client/errors.ts";
import { supersedeSpooled } from "../client/spool.ts";
import type { Post } from "../wire/post.ts";
import { describeAnswer } from "../wire/wording.ts";
import { type Connection, connected, count, EXIT } from "./connection.ts";
import { each, type ItemOptions, postOf, withItemOptions } from "./item-options.ts";
import { say, withProgress } from "./terminal.ts";
import { EXIT_CODES_HELP, reportOutcome, watchWait, withHelpAsUsage } from "./waiting.ts";

interface Options extends ItemOptions {
  task?: boolean;
  text?: boolean;
  choice?: string[];
  multiple?: boolean;
  recommended?: string;
}

const STOPPING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export function define(command: Command) {
  withHelpAsUsage(command)
    .argument("<title>", "the question, in one line")
    .addOption(
      new Option("--approval", "ask for a yes or a no (default)").conflicts(["task", "text", "choice"]),
    )
    .addOption(new Option("--task", "ask someone to do something").conflicts(["text", "choice"]))
    .addOption(new Option("--text", "ask for words, and print them").conflicts("choice"))
    .option("--choice <label>", "offer this option, and print what is chosen; give it 2 to 6 times", each)
    .option("--multiple", "let several options be chosen; each is printed on a line")
    .option("--recommended <label>", "mark this option as the recommended one")
    .option("--requester <id>", "a Slack user who may not approve this, and is told the outcome");
  withItemOptions(command)
    .addHelpText(
      "after",
      `${EXIT_CODES_HELP}

Only the answer goes to stdout. Ctrl-C takes the card back.

Examples:
  askwire ask "Deploy api 4.2?" --expires 30m && ./deploy.sh
  region=$(askwire ask "Which region?" --choice eu --choice us)`,
    )
    .action(async (title: string, options: Options) => {
      if (!options.choice && (options.multiple || options.recommended)) {
        command.error("error: --multiple and --recommended go with --choice");
      }
      if (options.choice?.length === 1) command.error("error: give --choice at least twice");

      const stop = new AbortController();
      // Later signals are ignored: npm passes on a Ctrl-C that we also get, and taking back has its own time limit.
      const onSignal = (signal: NodeJS.Signals) => stop.abort(signal);
      for (const signal of STOPPING_SIGNALS) process.on(signal, onSignal);
      await connected({ session: options.session }, (connection) => {
        const post = postOf("ask", title, responseOf(options), {
          ...options,
          session: connection.settings.session,
        });
        return ask(connection, post, stop.signal, options.json);
      });
      for (const signal of STOPPING_SIGNALS) process.off(signal, onSignal);
      // A shell stops its script only for a command that died of the signal.
      if (stop.signal.aborted) process.kill(process.pid, stop.signal.reason as NodeJS.Signals);
    });
}

function responseOf({ task, text, choice, multiple, recommended }: Options): Post["response"] {
  if (choice) return { type: "choice", options: choice.map((label) => ({ label })), multiple, recommended };
  return { type: task ? "task" : text ? "text" : "approval" };
}

async function ask({ api, settings, drain }: Connection, post: Post, signal: AbortSignal, json?: boolean) {
  const { describe, ...watchers } = watchWait("Ctrl-C takes the card back.");
  const mayBeOpen = `The card may be open. To take it back: askwire close ${post.key}`;
  const sayTakenBack = (result: TakenBack) => {
    if (result.card === "answered")
      say(`Stopped, so this answer is not acted on: ${describeAnswer(result.answer)}`);
    else say(result.card === "gone" ? "Stopped. No card is left open." : `Stopped. ${mayBeOpen}`);
  };
  await drain(signal);
  try {
    const standing = await withProgress(describe, () =>
      askAndWait(api, post, {
        ...watchers,
        signal,
        failFast: true,
        onTakenBack: sayTakenBack,
        onPosted: (posted) => {
          const { id, masked } = posted;
          say(`Asked as ${id}${masked ? `, with ${count(masked, "credential")} masked` : ""}.`);
          return supersedeSpooled(settings, posted);
        },
      }),
    );
    return reportOutcome(standing, json);
  } catch (error) {
    if (signal.aborted) return EXIT.error;
    if (error instanceof Unreachable && error.mayHaveArrived) say(mayBeOpen);
    throw error;
  }
}
