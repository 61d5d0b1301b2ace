import { Command, CommanderError } from "commander";
import { BUNDLED_COMMANDS } from "./bundled-commands.ts";

type Load = () => Promise<{ define(command: Command): void }>;

/** Each command's summary, and the module that defines the rest of it. */
export type Commands = Record<string, [summary: string, load: Load]>;

const USAGE_EXIT = 2;

export async function run(unbundled: Commands) {
  const commands = { ...unbundled, ...BUNDLED_COMMANDS };
  const program = new Command("askwire")
    .description("AI agents ask people for things, in Slack.")
    .option(
      "--env-file <path>",
      "also read settings from this file; the real environment wins",
      (path, earlier?: string[]) => [...(earlier ?? []), path],
    )
    .showHelpAfterError("(add --help for usage)")
    .exitOverride()
    .hook("preAction", async () => {
      const { envFile } = program.opts<{ envFile?: string[] }>();
      if (envFile) (await import("./env-file.ts")).loadEnvFiles(envFile);
    });

  try {
    // Only the command that is named is loaded, so that each starts quickly.
    const named = process.argv.find(
      (word, at) => Object.hasOwn(commands, word) && process.argv[at - 1] !== "--env-file",
    );
    for (const [name, [summary, load]] of Object.entries(commands)) {
      const command = program.command(name).description(summary).summary(summary);
      if (name === named) (await load()).define(command);
    }
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : USAGE_EXIT;
    else {
      console.error(`askwire: ${error instanceof Error ? error.message : String(error)}`);
      process.exitCode = 1;
    }
  }
}
