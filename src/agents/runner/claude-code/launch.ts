import { join } from "node:path";
import { sha256, writeAtomically } from "../../../client/files.ts";

export interface ClaudeOptions {
  command: string;
  /** The runner's own arguments for it, such as a model. */
  args: string[];
  cwd: string;
  env: Record<string, string | undefined>;
  askwire: { url: string; token: string };
  /** Private to the runner. */
  folder: string;
}

const SERVER_SETTING = /^(ASKWIRE_|SLACK_|PG[A-Z]+$|(\w+_)?DATABASE_URL$)/i;
/** Slack's tokens and Askwire's, under whatever name. */
const TOKEN = /\b(xox[a-z]-|xapp-|aw[apx]_[\w-]{20}|whsec_)/;

/** A runner is often started from the server's own shell, or with its --env-file. */
export const withoutSecrets = (env: ClaudeOptions["env"]) =>
  Object.fromEntries(
    Object.entries(env).filter(([name, value = ""]) => !SERVER_SETTING.test(name) && !TOKEN.test(value)),
  );

/** Claude Code takes only UUIDs as ids. The same name always gives the same one. */
export const uuidFor = (name: string) =>
  sha256(name).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");

export const toolsFileOf = ({ folder }: ClaudeOptions, session: string) =>
  join(folder, `mcp-${uuidFor(session)}.json`);

/** In a file, so that the token is neither in a process list nor in the environment of the model's commands. */
function writeTools(options: ClaudeOptions, session: string) {
  const { url, token } = options.askwire;
  const askwire = {
    type: "http",
    url: `${url}/mcp?session=${encodeURIComponent(session)}`,
    headers: { Authorization: `Bearer ${token}` },
    alwaysLoad: true,
  };
  const file = toolsFileOf(options, session);
  writeAtomically(file, JSON.stringify({ mcpServers: { askwire } }), { mode: 0o600, flush: false });
  return file;
}

/** Nothing that a person wrote in Slack is among them: that goes to standard input. */
export const argumentsFor = (
  options: ClaudeOptions,
  { session, briefing }: { session: string; briefing: string },
  resumes: boolean,
) =>
  [
    options.args,
    "--print",
    "--verbose",
    ["--input-format", "stream-json", "--output-format", "stream-json"],
    ["--permission-prompt-tool", "stdio"],
    [resumes ? "--resume" : "--session-id", uuidFor(session)],
    ["--append-system-prompt", briefing],
    ["--mcp-config", writeTools(options, session), "--allowedTools", "mcp__askwire"],
    // The answer comes as a message. A wait would show it a second time, and hold a slot until then.
    ["--disallowedTools", "mcp__askwire__wait_for_answer"],
    // The plugin would post every prompt a second time, under another session.
    ["--settings", JSON.stringify({ enabledPlugins: { "askwire@askwire": false } })],
  ].flat();
