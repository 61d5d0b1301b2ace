import { spawn } from "node:child_process";
import { once } from "node:events";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const START_MS = 120_000;

/** `askwire serve` processes. One that ends is started again, as a supervisor would. */
export class Fleet {
  #servers = new Set();
  #folder;
  #env;
  #history;
  #log;
  #stopped = false;

  constructor({ folder, env, history, size }) {
    this.#folder = folder;
    this.#env = { HOME: folder, ASKWIRE_DATA_DIR: join(folder, "data"), PORT: "0", ...env };
    this.#history = history;
    this.#log = createWriteStream(join(folder, "servers.log"));
    this.size = size;
    for (let started = 0; started < size; started++) this.#start();
  }

  get all() {
    return [...this.#servers];
  }

  get listening() {
    return this.all.filter((server) => server.url);
  }

  async untilListening(count) {
    const deadline = Date.now() + START_MS;
    while (this.listening.length < count) {
      if (Date.now() > deadline) throw new Error("The servers do not start.");
      await sleep(20);
    }
  }

  async kill(server) {
    server.url = undefined;
    server.wasKilled = true;
    server.child.kill("SIGKILL");
    await server.ended;
  }

  async stop() {
    this.#stopped = true;
    await Promise.all(this.all.map((server) => this.kill(server)));
    await new Promise((resolve) => this.#log.end(resolve));
  }

  #start() {
    const main = join(this.#folder, "dist/src/cli/main.js");
    const child = spawn(process.execPath, [main, "serve"], { cwd: this.#folder, env: this.#env });
    const server = { child, ended: once(child, "close") };
    let stderr = "";
    child.stderr.on("data", (chunk) => (stderr += chunk));
    createInterface(child.stdout).on("line", (line) => {
      if (!server.wasKilled) server.url ??= /listening at (http:[^"]+)/.exec(line)?.[1];
      if (/^\{"level":[456]0/.test(line)) this.#log.write(`${line}\n`);
    });
    this.#servers.add(server);
    void server.ended.then(([code]) => {
      this.#servers.delete(server);
      // A server refuses to start while its database is down.
      const isExcused = server.wasKilled || (!server.url && stderr.includes("DATABASE_URL"));
      if (!isExcused) this.#history.surprises.push(`a server exited with ${code}: ${stderr.slice(0, 600)}`);
      if (!this.#stopped) this.#start();
    });
  }
}
