import { readSettings, type Settings } from "../server/settings.ts";
import { ensureAdminToken, makeDataFolder } from "./data-folder.ts";
import type { Environment } from "./kept-settings.ts";

/** As `readSettings`, with the easy way out added to an error about missing tokens. */
export function checkedSettings(env: Environment) {
  try {
    return readSettings(env);
  } catch (error) {
    if (env.SLACK_BOT_TOKEN) throw error;
    throw new Error(`${(error as Error).message}\nTo be led through these steps, run: askwire setup`);
  }
}

/** All that a server needs. The data folder and the admin token are made if they are not there. */
export const serverSettings = (env: Environment): Settings => ({
  ...checkedSettings(env),
  dataDir: makeDataFolder(),
  adminToken: env.ASKWIRE_ADMIN_TOKEN ?? ensureAdminToken(),
});
