import { spawnSync } from "node:child_process";
import { installEve } from "./install-eve.js";
import { installClients } from "./install.js";

// The clients call home by default. They are fetched first; then the tests, their servers and the clients all run in
// a network namespace that has only loopback.
if (process.platform !== "linux") throw new Error("These tests need Linux, for its network namespaces.");
installClients();
installEve();

const vitest = ["node_modules/.bin/vitest", "run", "--config", "vitest.agents.config.ts"];
const isolate = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const { status, error } = spawnSync("unshare", [...isolate, ...vitest, ...process.argv.slice(2)], {
  stdio: "inherit",
  // A database server outside the namespace is out of reach.
  env: { ...process.env, TEST_DATABASE_URL: undefined },
});
if (error) throw error;
process.exitCode = status ?? 1;
