#!/usr/bin/env node
import { enableCompileCache } from "node:module";
import { homedir } from "node:os";
import { join } from "node:path";
import { Command, CommanderError } from "commander";
import { COMMANDS } from "./commands.ts";

const USAGE_EXIT = 2;

// Not Node's default, the temporary folder, where another user could leave code for us to run.
enableCompileCache(join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "askwire"));

const program = new Command("askwire")
  .description("AI agents ask people for things, in Slack.")
  .option("--env-file <path>", "also read settings from this file; the real environment wins")
  .showHelpAfterError("(add --help for usage)")
  .exitOverride()
  .hook("preAction", () => {
    const { envFile } = program.opts<{ envFile?: string }>();
    if (envFile) process.loadEnvFile(envFile);
  });

try {
  // Only the command that is named is loaded, so that each starts quickly.
  const named = process.argv.find(
    (word, at) => Object.hasOwn(COMMANDS, word) && process.argv[at - 1] !== "--env-file",
  );
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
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
