import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

const MAIN = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

/** Starts the built command with only this environment, in a home of its own. `ended` gives its code and output. */
export function startCommand(args, env) {
  const home = mkdtempSync(join(tmpdir(), "askwire-home-"));
  const child = spawn(process.execPath, [MAIN, ...args], { cwd: home, env: { HOME: home, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (output[name] += chunk));
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
    rmSync(home, { recursive: true });
  });
  return { child, output, ended };
}

/** A loopback port of the test's own that hangs up on every caller. */
export async function deadPort(hangUp = (socket) => socket.resetAndDestroy()) {
  const server = createServer(hangUp);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}
