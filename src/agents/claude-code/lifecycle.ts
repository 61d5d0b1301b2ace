import { basename } from "node:path";
import type { CallOptions } from "../../client/api.ts";
import { isRefused } from "../../client/errors.ts";
import { takeBackAll } from "../prompts/ask-owner.ts";
import type { Hook } from "./hook-event.ts";
import { UNREVIVED } from "./session-files.ts";

const MAX_FOLDER_SHOWN = 80;

/** Names the session for people, which also revives it. */
export async function announce({ api, session, event, files }: Hook, options?: CallOptions) {
  const folder = Array.from(basename(event.cwd ?? ""))
    .slice(0, MAX_FOLDER_SHOWN)
    .join("");
  const label = `Claude Code${folder && ` in ${folder}`} (${session.slice(0, 8)})`;
  await api.updateSession(session, { label }, options);
  files.remove(UNREVIVED);
}

export async function onSessionStart(hook: Hook) {
  const { api, settings, event, files, signal } = hook;
  if (event.source === "resume") files.write(UNREVIVED, true);
  await announce(hook);
  const { drainForAll } = await import("../../client/drain.ts");
  await drainForAll(api, settings, { signal });
}

/** Claude Code allows this 1.5 seconds. The model's own asks stay open: their answers wait for a resume. */
export async function onSessionEnd({ api, session, files }: Hook) {
  try {
    const [, closed] = await Promise.all([
      api.endSession(session),
      takeBackAll(api, session, "The session has ended."),
    ]);
    // Redrawing a card that was answered at the last moment is a post, which revives the session.
    if (closed > 0) await api.endSession(session);
  } catch (error) {
    if (!isRefused(error, "not_found")) throw error;
  } finally {
    files.removeAll();
  }
}
