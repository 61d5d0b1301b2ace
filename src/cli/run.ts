import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { claudeCode } from "../agents/runner/claude-code/runtime.ts";
import { eve } from "../agents/runner/eve/runtime.ts";
import { Records } from "../agents/runner/records.ts";
import { runSessions } from "../agents/runner/runner.ts";
import type { Runtime } from "../agents/runner/runtime.ts";
import { Slots } from "../agents/runner/slots.ts";
import { Api } from "../client/api.ts";
import { type ClientSettings, clientSettings } from "../client/settings.ts";
import { httpTransport } from "../client/transport.ts";
import { sayFailure } from "./connection.ts";
import { duration, wholeNumber } from "./option-types.ts";
import { say } from "./terminal.ts";
import { untilStopped } from "./until-stopped.ts";

interface RunOptions {
  name?: string;
  maxSessions: number;
  idle: number;
  promptTimeout: number;
}

const WEEK_SECONDS = 7 * 86_400;
const STOPPING_MS = 10_000;
const LAST_CALLS_MS = 2000;

/** Cards may still be being taken back, which must not wait for a server that is away. */
const exitWithin = (ms: number) => setTimeout(() => process.exit(), ms).unref();

const within =
  (parse: (text: string) => number, least: number, most: number, range: string) => (text: string) => {
    const value = parse(text);
    if (value < least || value > most) throw new InvalidArgumentError(`Give ${range}.`);
    return value;
  };

function runnerName(text: string) {
  if (!/^[\w.-]{1,80}$/.test(text))
    throw new InvalidArgumentError("Give up to 80 letters, digits, . _ or -.");
  return text;
}

function eveAddress(text: string) {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) throw new InvalidArgumentError("Give an http(s) address.");
  if (url.username) throw new InvalidArgumentError("Put the credentials in EVE_AUTHORIZATION.");
  return url.origin + url.pathname.replace(/\/+$/, "");
}

function folder(path: string) {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new InvalidArgumentError("There is no such folder.");
  return realpathSync(path);
}

const withRunOptions = (command: Command) =>
  command
    .option(
      "--max-sessions <n>",
      "how many sessions work at once; the rest wait",
      within(wholeNumber, 1, 1000, "1 to 1000"),
      4,
    )
    .addOption(
      new Option("--idle <duration>", "how long a session stays open after its turn")
        .argParser(within(duration, 0, WEEK_SECONDS, "at most 7d"))
        .default(300, "5m"),
    )
    .addOption(
      new Option("--prompt-timeout <duration>", "how long a turn waits at a permission prompt or question")
        .argParser(within(duration, 1, WEEK_SECONDS, "1s to 7d"))
        .default(3600, "1h"),
    )
    .option("--name <name>", "this runner's name, which no other may have (default: made once)", runnerName)
    .addHelpText("after", "\nIt reads ASKWIRE_URL and ASKWIRE_TOKEN.");

/** `place` says where the sessions run, and so tells this machine's runners apart. */
async function run(
  place: string,
  { name, maxSessions, idle, promptTimeout }: RunOptions,
  runtimeFor: (settings: ClientSettings, privateFolder: string) => Runtime,
) {
  const stopping = new AbortController();
  // A log that nobody reads any more must not crash it, and leave its children unsupervised.
  process.stderr.on("error", () => undefined);
  try {
    const settings = clientSettings(process.env);
    const records = new Records(settings.dataDir, [settings.url, place], name);
    const runtime = runtimeFor(settings, records.folder);
    await runtime.check();
    // Its children are in groups of their own, so a terminal that closes does not end them.
    void untilStopped("SIGHUP").then(() => {
      stopping.abort();
      exitWithin(STOPPING_MS);
    });
    await runSessions(
      {
        api: new Api(httpTransport(settings), { retrySeconds: Infinity }),
        runtime,
        records,
        slots: new Slots(maxSessions),
        idleSeconds: idle,
        promptSeconds: promptTimeout,
        signal: stopping.signal,
        log: say,
      },
      (resumed) => say(`Runner ${records.runner} is ready: ${place}. Sessions taken up again: ${resumed}.`),
    );
  } catch (error) {
    process.exitCode = sayFailure(error);
  }
  exitWithin(LAST_CALLS_MS);
}

export function define(command: Command) {
  withRunOptions(command.command("claude-code"))
    .description("run each session as a Claude Code process")
    .argument("[claude-args...]", "after --, passed to Claude Code")
    .option("--cwd <folder>", "where the sessions work (default: here)", folder)
    .option("--command <path>", "the Claude Code program", "claude")
    .action((args: string[], options: RunOptions & { cwd?: string; command: string }) => {
      const { cwd = folder("."), command: program } = options;
      const claude = {
        command: program.includes("/") ? resolve(program) : program,
        args,
        cwd,
        env: process.env,
      };
      return run(`Claude Code in ${cwd}`, options, (askwire, privateFolder) =>
        claudeCode({ ...claude, askwire, folder: privateFolder }),
      );
    });

  withRunOptions(command.command("eve"))
    .description("run each session in an eve agent")
    .requiredOption("--url <address>", "the eve agent's address", eveAddress)
    .addHelpText("after", "EVE_AUTHORIZATION is sent to eve as the Authorization header.")
    .action((options: RunOptions & { url: string }) => {
      const authorization = process.env.EVE_AUTHORIZATION?.trim();
      return run(`eve at ${options.url}`, options, () => eve({ url: options.url, authorization }));
    });
}
