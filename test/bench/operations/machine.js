import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { temporaryFolder } from "../support/scope.js";
import { fresh } from "./inputs.js";

/** The machine that a world's clients share. */
export const machineOf = (world) => (world.machine ??= newMachine(world));

/** A home and a repository of its own. */
export function newMachine(world) {
  const home = temporaryFolder();
  const cwd = join(home, "repository");
  mkdirSync(join(cwd, "askwire-inbox"), { recursive: true });
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    ASKWIRE_DATA_DIR: join(home, "data"),
    ASKWIRE_URL: world.server.url,
    ASKWIRE_TOKEN: world.server.token,
    ASKWIRE_ADMIN_TOKEN: world.server.adminToken,
    ASKWIRE_SESSION: "default",
  };
  execFileSync("git", ["init", "--quiet"], { cwd, env });

  function write(folder, content) {
    const path = join(folder, `${fresh("item")}.yaml`);
    writeFileSync(path, stringify(content));
    return path;
  }
  return {
    cwd,
    env,
    itemFile: () => write(home, world.ask()),
    offlineFile: (content = { status: "pending", ...world.ask() }) =>
      write(join(cwd, "askwire-inbox"), content),
  };
}
