import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished } from "vitest";

export const ASKWIRE = fileURLToPath(new URL("../../../dist/src/cli/main.js", import.meta.url));

function refuseOpenNetwork() {
  const devices = readFileSync("/proc/net/dev", "utf8").matchAll(/^\s*([^\s:]+):/gm);
  // The kernel puts its idle tunnel devices in every namespace.
  const open = [...devices].filter(
    ([, name]) => !/^(lo|(sit|tunl|gre|gretap|erspan|ip6?_?\w+)0)$/.test(name),
  );
  if (open.length > 0)
    throw new Error("A real client runs only without a network. Use `npm run test:agents`.");
}

/** A terminal's program and its hooks leave the process group, but they still work in the machine's folder. */
function killStragglers(root) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return (
        /^\d+$/.test(pid) &&
        readlinkSync(`/proc/${pid}/cwd`).startsWith(`${root}/`) &&
        process.kill(Number(pid), "SIGKILL")
      );
    } catch {
      // It has ended, or is another user's.
      return false;
    }
  }).length;
}

const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`;
const squeezed = (text) => text.replace(/\s+/g, "");

/** A fresh home and project folder. Programs started here get no environment but `env`, and end with the test. */
export function newMachine() {
  refuseOpenNetwork();
  const root = realpathSync(mkdtempSync(join(tmpdir(), "askwire-machine-")));
  const [home, project, temp] = ["home", "project", "tmp"].map((name) => join(root, name));
  for (const folder of [home, project, temp]) mkdirSync(folder);
  const env = {
    HOME: home,
    TMPDIR: temp,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    SHELL: "/bin/bash",
  };
  const children = [];

  onTestFinished(async () => {
    await Promise.all(children.map((child) => child.kill()));
    await expect.poll(() => killStragglers(root)).toBe(0);
    rmSync(root, { recursive: true, force: true, maxRetries: 10 });
  });

  /** `output` grows as the program writes. `kill` ends its whole process group. */
  function start(program, args, more = {}) {
    const child = spawn(program, args, { cwd: project, env: { ...env, ...more }, detached: true });
    const started = {
      stdin: child.stdin,
      stdout: "",
      output: "",
      exited: once(child, "exit").then(([code]) => code),
      closed: once(child, "close"),
      async kill(signal = "SIGKILL") {
        try {
          process.kill(-Number(child.pid), signal);
        } catch (error) {
          if (error.code !== "ESRCH") throw error;
        }
        await started.exited;
      },
    };
    child.stdout.setEncoding("utf8").on("data", (text) => (started.stdout += text));
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (started.output += text));
    children.push(started);
    return started;
  }

  return {
    home,
    project,
    env,
    start,

    /** Writes a file under the home folder, or at an absolute path. Anything but text is written as JSON. */
    write(path, content) {
      const file = path.startsWith("/") ? path : join(home, path);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
    },

    /** Runs a program to its end, which must be a success, and gives its standard output. */
    async run(program, args, more?) {
      const started = start(program, args, more);
      started.stdin.end();
      await started.closed;
      expect(await started.exited, started.output).toBe(0);
      return started.stdout;
    },

    /** Runs a program in a terminal of its own. */
    terminal(program, args, more?) {
      const command = `stty cols 160 rows 50; exec ${[program, ...args].map(quoted).join(" ")}`;
      const started = start("script", ["-qefc", command, "/dev/null"], { TERM: "xterm-256color", ...more });
      let readUpTo = 0;
      return Object.assign(started, {
        press: (keys) => void started.stdin.write(keys),
        /** Waits for text drawn since the last wait. Spaces do not count: a screen moves its cursor instead. */
        async shows(text) {
          const drawn = () => squeezed(stripVTControlCharacters(started.output.slice(readUpTo)));
          await expect.poll(drawn).toContain(squeezed(text));
          readUpTo = started.output.length;
        },
      });
    },
  };
}
