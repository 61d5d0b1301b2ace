import fs from "node:fs";
import { join } from "node:path";
import envPaths from "env-paths";
import { newToken } from "../inbox/ids.ts";

export const dataFolder = () =>
  process.env.ASKWIRE_DATA_DIR?.trim() || envPaths("askwire", { suffix: "" }).data;

export function makeDataFolder() {
  const folder = dataFolder();
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  fs.chmodSync(folder, 0o700);
  return folder;
}

export const hasEmbeddedDatabase = () => fs.existsSync(join(dataFolder(), "database"));

const tokenFile = () => join(dataFolder(), "admin-token");

export const keptAdminToken = () =>
  (fs.existsSync(tokenFile()) && fs.readFileSync(tokenFile(), "utf8").trim().split(/\s/)[0]) || undefined;

/** Made once. Appending, and reading back the first line, lets replicas that share the folder agree. */
export function ensureAdminToken() {
  if (!keptAdminToken())
    fs.appendFileSync(tokenFile(), `${newToken("admin")}\n`, { mode: 0o600, flush: true });
  return keptAdminToken() ?? "";
}
