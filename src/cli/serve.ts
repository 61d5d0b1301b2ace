import type { Command } from "commander";
import { createLog } from "../server/log.ts";
import { readSettings } from "../server/settings.ts";
import { startServer } from "../server/start.ts";
import { ensureAdminToken, makeDataFolder } from "./data-folder.ts";
import { untilStopped } from "./until-stopped.ts";

export function define(command: Command) {
  command
    .addHelpText("after", "\nSettings come from the environment: see docs/settings.md.")
    .action(async () => {
      const settings = readSettings(process.env);
      const log = createLog(process.env.LOG_LEVEL || "info");
      const dataDir = makeDataFolder();
      const adminToken = process.env.ASKWIRE_ADMIN_TOKEN?.trim() || ensureAdminToken();
      const stopped = untilStopped();
      const server = await startServer({ ...settings, dataDir, adminToken }, log);
      log.info({ signal: await stopped }, "stopping");
      await server.stop();
      // Whatever outlived the drain has a lease that will run out.
      process.exit(0);
    });
}
