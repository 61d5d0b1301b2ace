import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { binaryOf } from "./install.js";

const CACHE = join(binaryOf("claude").split("/node_modules/@")[0], "..");

export const EVE_FOLDER = join(CACHE, "eve-1.34.1");

export function installEve() {
  if (existsSync(EVE_FOLDER)) return;
  const partial = `${EVE_FOLDER}.partial`;
  mkdirSync(partial, { recursive: true });
  const options = ["--prefix", partial, "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", ...options, "eve@1.34.1"], { stdio: "inherit" });
  renameSync(partial, EVE_FOLDER);
}
