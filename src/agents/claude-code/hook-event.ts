import type { Api } from "../../client/api.ts";
import type { ClientSettings } from "../../client/settings.ts";
import type { SessionFiles } from "./session-files.ts";
import type { ToolCall } from "./tool-cards.ts";

/** The fields of Claude Code's hook input that Askwire reads. */
export interface HookEvent {
  hook_event_name: string;
  session_id: string;
  cwd?: string;
  /** What began the session, such as `startup` or `resume`. */
  source?: string;
  /** The turn. */
  prompt_id?: string;
  /** Set within a subagent. */
  agent_id?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  mcp_server?: { source: string };
  /** How long the tool ran, without its prompt. */
  duration_ms?: number;
}

export interface HookResult {
  /** For standard output. */
  reply?: object;
  /** Starts a turn in an idle session, with this text. */
  wake?: string;
}

export interface HookOptions {
  /** Throws where a setting is missing. Askwire's own tools are allowed without any. */
  settings: () => ClientSettings;
  /** How long a prompt waits in the terminal before it is posted. */
  afterSeconds: number;
  /** Whether this is the hook that stays after the turn, and wakes the session when an answer comes. */
  wakes: boolean;
  /** False under `claude -p`: there is no dialog to answer first, and a hook that stays holds up the exit. */
  isAttended: boolean;
  /** Where Claude Code says what the session is doing. */
  statusFile?: string;
  /** Aborts, with a reason for the card, once Claude Code no longer listens. */
  signal: AbortSignal;
}

export interface Hook extends Omit<HookOptions, "settings"> {
  event: HookEvent;
  session: string;
  settings: ClientSettings;
  api: Api;
  files: SessionFiles;
}

export function parseEvent(text: string) {
  const event = JSON.parse(text) as Partial<HookEvent> | null;
  if (typeof event?.hook_event_name !== "string" || typeof event.session_id !== "string") {
    throw new Error("it needs hook_event_name and session_id");
  }
  return event as HookEvent;
}

export function toolCallOf({ tool_name: tool, tool_input: input, cwd }: HookEvent): ToolCall {
  if (typeof tool !== "string" || typeof input !== "object" || input === null || Array.isArray(input)) {
    throw new Error("The event needs a tool_name, and an object as its tool_input.");
  }
  return { tool, input, cwd };
}

export const replyTo = ({ hook_event_name }: HookEvent, output: object): HookResult => ({
  reply: { hookSpecificOutput: { hookEventName: hook_event_name, ...output } },
});
