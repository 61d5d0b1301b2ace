import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { fs } from "../../../client/files.ts";
import { pause } from "../../../client/retry.ts";
import { linesOf } from "../lines.ts";
import type { ClaudeOptions } from "./launch.ts";

// What an earlier Claude Code process of a session leaves behind: its transcript, and at times itself.

const GRACE_MS = 5000;
const LOOK_MS = 20;

export function transcriptOf({ env }: ClaudeOptions, id: string) {
  const projects = join(env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "projects");
  const folders = fs.existsSync(projects) ? fs.readdirSync(projects) : [];
  return folders.map((folder) => join(projects, folder, `${id}.jsonl`)).find((file) => fs.existsSync(file));
}

/**
 * Which of these messages the conversation holds. Claude Code skips a repeated uuid only if the model had answered
 * it; one whose turn was cut off would reach the model twice.
 */
export async function savedAmong(transcript: string, uuids: string[]) {
  const saved = new Set<string>();
  for await (const line of linesOf(fs.createReadStream(transcript, "utf8"))) {
    // A message that came during a turn is saved as an attachment.
    for (const uuid of uuids) if (new RegExp(`"(source_)?uuid":"${uuid}"`).test(line)) saved.add(uuid);
  }
  return saved;
}

function commandLineOf(pid: number) {
  if (process.platform !== "linux")
    return spawnSync("ps", ["-ww", "-o", "command=", "-p", String(pid)], { encoding: "utf8" }).stdout ?? "";
  try {
    return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8");
  } catch {
    return "";
  }
}

/** Ends a process with its group. A SIGTERM lets Claude Code end its commands and finish writing its transcript. */
export async function endGroup(pid: number, isAlive: () => boolean) {
  const deadline = performance.now() + GRACE_MS;
  const send = (signal: string) => {
    try {
      process.kill(process.platform === "win32" ? pid : -pid, signal);
    } catch {
      // It has just ended by itself.
    }
  };
  if (isAlive()) send("SIGTERM");
  while (isAlive()) {
    if (performance.now() > deadline) send("SIGKILL");
    await pause(LOOK_MS);
  }
}

/** A killed runner's child works on. Its pid may be another program's by now, so the session's id must match too. */
export async function endOrphan(pid: number | undefined, id: string) {
  if (pid !== undefined) await endGroup(pid, () => commandLineOf(pid).includes(id));
}
