import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import { createLog } from "../server/log.ts";
import { startServer } from "../server/start.ts";
import { currentSettings } from "./kept-settings.ts";
import { serverSettings } from "./server-settings.ts";
import { untilStopped } from "./until-stopped.ts";

export function define(command: Command) {
  command
    .addHelpText(
      "after",
      "\nSettings come from the environment, or else from `askwire setup`: see docs/settings.md.",
    )
    .action(async () => {
      // On a large machine V8 lets garbage grow to three times what is live before it collects.
      setFlagsFromString("--heap-growing-percent=50");
      const env = currentSettings();
      const log = createLog(env.LOG_LEVEL ?? "info");
      const settings = serverSettings(env);
      const stopped = untilStopped();
      const server = await startServer(settings, log);
      log.info({ signal: await stopped }, "stopping");
      await server.stop();
      // Whatever outlived the drain has a lease that will run out.
      process.exit(0);
    });
}
