import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { fs } from "../../../client/files.ts";
import { messageOf, type Runtime } from "../runtime.ts";
import { ClaudeConversation, type ClaudeState } from "./conversation.ts";
import { type ClaudeOptions, toolsFileOf, uuidFor, withoutSecrets } from "./launch.ts";
import { endOrphan } from "./remains.ts";

export const claudeCode = (options: ClaudeOptions): Runtime<ClaudeState> => ({
  async check() {
    const { command, cwd, env } = options;
    await promisify(execFile)(command, ["--version"], { cwd, env: withoutSecrets(env) }).catch((cause) => {
      const fix = "Put `claude` on the PATH, or name it with --command.";
      throw new Error(`Claude Code could not be run (${messageOf(cause)}). ${fix}`, { cause });
    });
  },

  open: (host) => new ClaudeConversation(options, host),

  async end(session, { pid }) {
    await endOrphan(pid, uuidFor(session));
    fs.rmSync(toolsFileOf(options, session), { force: true });
  },
});
