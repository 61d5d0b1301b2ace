import { Argument, type Command, Option } from "commander";
import { parseEvent } from "../agents/claude-code/hook-event.ts";
import { handleEvent } from "../agents/claude-code/hook.ts";
import { abortWhen } from "../agents/claude-code/session-files.ts";
import { clientSettings } from "../client/settings.ts";
import { duration } from "./option-types.ts";

/** To Claude Code this status blocks what the hook guards, or with `asyncRewake` starts a turn. */
const WAKE_EXIT = 2;
const MAX_AFTER_SECONDS = 3600;

export const afterOption = () =>
  new Option("--after <duration>", "how long a prompt waits in the terminal before it is posted")
    .argParser((text) => Math.min(duration(text), MAX_AFTER_SECONDS))
    .default(15, "15s");

function untilUnheard(isAttended: boolean) {
  const controller = new AbortController();
  const cancelled = isAttended ? "Declined or cancelled in the terminal." : "Claude Code stopped waiting.";
  const ended = "The session has ended.";
  for (const [name, reason] of Object.entries({ SIGTERM: cancelled, SIGINT: cancelled, SIGHUP: ended }))
    process.on(name, () => controller.abort(reason));
  const parent = process.ppid;
  return AbortSignal.any([controller.signal, abortWhen(() => process.ppid !== parent && ended)]);
}

function statusFile({ CLAUDE_PID, CLAUDE_CONFIG_DIR }: NodeJS.ProcessEnv) {
  const folder = CLAUDE_CONFIG_DIR || `${process.getBuiltinModule("node:os").homedir()}/.claude`;
  return CLAUDE_PID && `${folder}/sessions/${CLAUDE_PID}.json`;
}

async function readEvent() {
  try {
    return parseEvent((await process.stdin.setEncoding("utf8").toArray()).join(""));
  } catch (cause) {
    throw new Error(`Standard input is not a Claude Code hook event: ${(cause as Error).message}`);
  }
}

export function define(command: Command) {
  command
    .addArgument(new Argument("<runtime>").choices(["claude-code"]))
    .addOption(afterOption().env("CLAUDE_PLUGIN_OPTION_AFTER"))
    .option("--wake", "stay after the turn, and exit 2 when an answer arrives; for an asyncRewake hook")
    .addHelpText("after", "\nThe event comes on standard input, and the decision goes to standard output.")
    .exitOverride((error) => {
      // The usual status for a usage error would deny the prompt.
      throw error.exitCode === 0 ? error : new Error("the hook made no decision");
    })
    .action(async (_runtime: string, { after, wake }: { after: number; wake?: boolean }) => {
      const { env } = process;
      const isAttended = env.CLAUDE_CODE_SESSION_ATTENDED !== "0";
      // A project's settings can set the environment, so the plugin's address and token win over it.
      const plugin = { url: env.CLAUDE_PLUGIN_OPTION_URL, token: env.CLAUDE_PLUGIN_OPTION_TOKEN };
      const result = await handleEvent(await readEvent(), {
        settings: () => clientSettings(env, plugin),
        afterSeconds: after,
        wakes: wake === true,
        isAttended,
        statusFile: statusFile(env),
        signal: untilUnheard(isAttended),
      });
      if (result.reply) console.log(JSON.stringify(result.reply));
      if (result.wake) {
        console.error(result.wake);
        process.exitCode = WAKE_EXIT;
      }
    });
}
