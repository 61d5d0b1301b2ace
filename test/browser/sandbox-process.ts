import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

/** Runs the built `askwire sandbox` until it has printed its greeting. */
export async function runSandbox(env = {}) {
  const child = spawn(process.execPath, [MAIN, "sandbox"], {
    env: { ...process.env, PORT: "0", ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const greeting = await new Promise<string>((resolve, reject) => {
    let printed = "";
    child.stdout.on("data", (chunk) => (printed += chunk).includes("Ctrl-C") && resolve(printed));
    child.once("exit", (code) => reject(new Error(`The sandbox exited with ${code}: ${printed}`)));
  });
  const exported = Object.fromEntries(
    [...greeting.matchAll(/export (\w+)=(\S+)/g)].map((line) => line.slice(1)),
  );
  const stop = async () => {
    child.kill("SIGINT");
    return (await exited)[0];
  };
  return { greeting, exported, page: exported.ASKWIRE_SANDBOX_URL, stop };
}
