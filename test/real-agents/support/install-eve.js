import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { binaryOf } from "./install.js";

const CACHE = join(binaryOf("claude").split("/node_modules/@")[0], "..");

export const EVE_FOLDER = join(CACHE, "eve-1.9.0");
const NODE_FOLDER = join(CACHE, "node-24");

export const NODE_FOR_EVE =
  Number.parseInt(process.versions.node) >= 24 ? process.execPath : join(NODE_FOLDER, "bin", "node");

/** Fetches eve, and under an older Node also the Node 24 that it needs, from conda-forge. */
export function installEve() {
  if (!existsSync(NODE_FOR_EVE)) {
    try {
      const create = ["create", "-y", "-p", NODE_FOLDER, "-c", "conda-forge", "nodejs=24"];
      execFileSync("micromamba", create, { stdio: "inherit" });
    } catch (cause) {
      throw new Error("eve needs Node 24. Run these tests with it, or put micromamba on the PATH.", {
        cause,
      });
    }
  }
  if (existsSync(EVE_FOLDER)) return;
  const partial = `${EVE_FOLDER}.partial`;
  mkdirSync(partial, { recursive: true });
  const options = ["--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", ...options, "eve@1.9.0"], { stdio: "inherit" });
  renameSync(partial, EVE_FOLDER);
}
