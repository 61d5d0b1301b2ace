import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { EVE_AUTHORIZATION, startFakeEve } from "./fake-eve.ts";
import { CLAUDE_MOVES, EVE_MOVES } from "./moves.ts";
import { startGate } from "./serve.ts";

const pathOf = (file) => fileURLToPath(new URL(file, import.meta.url));

export function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** A home that lasts across the runner's restarts. */
function newHome(env) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "askwire-runner-")));
  const started = [];
  onTestFinished(async () => {
    await Promise.all(started.map((runner) => runner.kill("SIGTERM")));
    rmSync(home, { recursive: true, maxRetries: 5 });
  });
  function start(args, more) {
    const child = spawn(process.execPath, [pathOf("../../../dist/src/cli/main.js"), ...args], {
      cwd: home,
      env: { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, ...env, ...more },
    });
    const exited = once(child, "close").then(([code]) => code);
    const runner = {
      output: "",
      exited,
      kill: (signal = "SIGKILL") => (child.kill(signal), exited),
      closeOutput: () => once(child.stderr.destroy(), "close"),
    };
    child.stderr.on("data", (text) => (runner.output += text));
    started.push(runner);
    return runner;
  }
  return { home, start };
}

export function fakeClaude(_bot, model) {
  const { home, start } = newHome({ MODEL_URL: model.url });
  const project = join(home, "project");
  mkdirSync(project);
  const launches = () =>
    readFileSync(join(home, "launches"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  return {
    args: ["claude-code", "--cwd", project, "--command", pathOf("fake-claude.js")],
    start,
    home,
    project,
    moves: CLAUDE_MOVES,
    hasDeployed: () => existsSync(join(project, "deployed")),
    forget: () => rmSync(join(home, ".claude"), { recursive: true }),
    launches,
    isLive: () => launches().some(({ pid }) => isRunning(pid)),
  };
}

export async function fakeEve(bot, model) {
  const eve = await startFakeEve({ bot, model });
  const eveGate = await startGate(eve.url);
  return {
    args: ["eve", "--url", eveGate.url],
    start: newHome({ EVE_AUTHORIZATION }).start,
    eve,
    eveGate,
    moves: EVE_MOVES,
    hasDeployed: () => eve.deployed,
    isLive: () => eve.sessions.some(({ hasEnded }) => !hasEnded),
    forget: () => eve.sessions.forEach((session) => (session.hasEnded = true)),
  };
}
