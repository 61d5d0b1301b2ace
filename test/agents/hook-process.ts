import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { startBot } from "../support/bot.ts";
import { ASKWIRE, newPlace } from "./mcp-client.ts";

export const SESSION = "0b5c1d52-session";
export const bash = (command) => ({ tool_name: "Bash", tool_input: { command } });

/** A bot, and a session of Claude Code whose events go to the built hook. */
export async function startSession(botOptions?) {
  const bot = await startBot(botOptions);
  const { cwd, home, env } = newPlace(bot);

  /** `ended` gives the exit code, the output, and `reply`, which is standard output parsed. */
  function fire(name, fields = {}, { args = ["--after", "0"], env: more = {}, input } = {}) {
    const child = spawn(process.execPath, [ASKWIRE, "hook", "claude-code", ...args], {
      cwd,
      env: { ...env, ...more },
    });
    child.stdin.on("error", () => {});
    child.stdin.end(input ?? JSON.stringify({ hook_event_name: name, session_id: SESSION, cwd, ...fields }));
    const textIn = async (stream) => (await stream.setEncoding("utf8").toArray()).join("");
    const ended = Promise.all([once(child, "exit"), textIn(child.stdout), textIn(child.stderr)]).then(
      ([[code], stdout, stderr]) => ({ code, stderr, reply: stdout ? JSON.parse(stdout) : undefined }),
    );
    onTestFinished(async () => {
      child.kill("SIGKILL");
      await ended;
    });
    return { child, ended };
  }

  async function cardWith(pattern) {
    const find = () => bot.slack.messages().findLast((message) => textOf(message).match(pattern));
    await expect.poll(find).toBeDefined();
    return find();
  }

  return {
    bot,
    cwd,
    home,
    env,
    fire,
    cardWith,
    owner: bot.slack.as("U1"),
    send: (name, fields?, options?) => fire(name, fields, options).ended,
    /** Starts a prompt for a command, and waits for its card. */
    prompt: async (command, fields = {}, options?) => {
      const hook = fire("PermissionRequest", { ...bash(command), ...fields }, options);
      return { ...hook, card: await cardWith(command) };
    },
  };
}

export const decisionIn = ({ reply }) => reply?.hookSpecificOutput?.decision;
