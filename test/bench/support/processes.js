import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { until } from "./pacing.js";
import { onCleanUp, temporaryFolder } from "./scope.js";

const STOP_MS = 25_000;

export const fromRoot = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

export const versionOfNode = (node) =>
  execFileSync(node, ["--print", "process.versions.node"], { encoding: "utf8" }).trim();

export async function listenOnLoopback(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

async function freePort() {
  const server = createServer();
  const port = await listenOnLoopback(server);
  await once(server.close(), "close");
  return port;
}

/** Starts a server with nothing of our environment, logging to a file, and waits until it is ready. */
export async function startProcess(node, args, settings) {
  const folder = temporaryFolder();
  const logFile = join(folder, "log");
  const log = openSync(logFile, "w");
  const port = await freePort();
  const probe = ["--expose-gc", "--import", new URL("probe.js", import.meta.url).href];
  const startedAt = performance.now();
  const child = spawn(node, [...probe, ...args], {
    cwd: folder,
    env: {
      HOME: folder,
      NODE_ENV: "production",
      PORT: port,
      ASKWIRE_DATA_DIR: join(folder, "data"),
      ...settings,
    },
    stdio: ["ignore", log, log, "ipc"],
  });
  closeSync(log);
  const exited = once(child, "exit");
  onCleanUp(async () => {
    const timer = setTimeout(() => child.kill("SIGKILL"), STOP_MS);
    child.kill();
    await exited;
    clearTimeout(timer);
  });

  const url = `http://127.0.0.1:${port}`;
  const ended = () => new Error(`The server ended:\n${readFileSync(logFile, "utf8").slice(-2000)}`);
  async function isReady() {
    if (!child.connected) throw ended();
    return (await fetch(`${url}/readyz`).catch(() => undefined))?.ok;
  }
  await until("the server to be ready", isReady, { seconds: 180 });

  return {
    url,
    port,
    readyMs: performance.now() - startedAt,
    /** Its CPU time and memory, after a garbage collection if `collect`. */
    async usage({ collect = false } = {}) {
      if (!child.connected) throw ended();
      child.send({ collect });
      return (await once(child, "message", { signal: AbortSignal.timeout(STOP_MS) }))[0];
    },
  };
}

export const importBuilt = (path) => import(new URL(`../../../dist/src/${path}`, import.meta.url).href);
