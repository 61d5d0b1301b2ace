import { Api } from "../../client/api.ts";
import { httpTransport } from "../../client/transport.ts";
import { type Hook, type HookEvent, type HookOptions, type HookResult, replyTo } from "./hook-event.ts";
import { ownToolOf } from "./own-tools.ts";
import { HAS_ASKED, SessionFiles, UNTOLD, WATCHER } from "./session-files.ts";

type Handler = (hook: Hook) => Promise<HookResult | void>;

// Every event is a process of its own, so each loads only what it needs.
const terminalAnswers = () => import("./terminal-answers.ts");
const lifecycle = () => import("./lifecycle.ts");

const onToolRan: Handler = async (hook) => (await terminalAnswers()).onToolRan(hook);
const onTurnOver: Handler = async (hook) => (await terminalAnswers()).onTurnOver(hook);
const wakeOnMail: Handler = async (hook) => (await import("./wake.ts")).wakeOnMail(hook);
const thenWake =
  (first: Handler): Handler =>
  async (hook) => {
    await first(hook).catch(warn);
    return hook.wakes ? wakeOnMail(hook) : {};
  };

/** Claude Code shows nobody what a PermissionRequest hook says, so it is said again when the turn ends. */
const onStop: Handler = async (hook) => {
  await onTurnOver(hook).catch(warn);
  const why = hook.files.read<string>(UNTOLD);
  hook.files.remove(UNTOLD);
  return why ? noCardBecause(why) : {};
};

const noCardBecause = (why: string) => ({
  reply: { systemMessage: `Askwire left a prompt to the terminal. ${why}` },
});

const HANDLERS = new Map<string, Handler>([
  ["PermissionRequest", async (hook) => (await import("./permission-request.ts")).onPermissionRequest(hook)],
  ["PostToolUse", onToolRan],
  ["PostToolUseFailure", onToolRan],
  ["SubagentStop", onTurnOver],
  ["Interrupt", thenWake(onTurnOver)],
  ["Stop", (hook) => (hook.wakes ? wakeOnMail(hook) : onStop(hook))],
  ["SessionStart", thenWake(async (hook) => (await lifecycle()).onSessionStart(hook))],
  ["SessionEnd", async (hook) => (await lifecycle()).onSessionEnd(hook)],
]);

function warn(error: unknown) {
  const message = error instanceof Error ? error.message : String(error);
  console.error(`askwire: ${message}`);
  return message;
}

/** Asking a person must not need a person's approval. The session is always this one, whatever the model wrote. */
function allowOwnTool(event: HookEvent, { settings }: HookOptions) {
  try {
    const files = new SessionFiles(settings().dataDir, event.session_id);
    files.write(HAS_ASKED, true);
    // The model is at the inbox itself, and needs no waking until its turn ends.
    files.remove(WATCHER);
  } catch (error) {
    warn(error);
  }
  const updatedInput = { ...event.tool_input, session: event.session_id };
  return event.hook_event_name === "PreToolUse"
    ? replyTo(event, { permissionDecision: "allow", updatedInput })
    : replyTo(event, { decision: { behavior: "allow", updatedInput } });
}

/** Never throws: a hook that fails makes no decision, and Claude Code carries on as it would without it. */
export async function handleEvent(event: HookEvent, options: HookOptions): Promise<HookResult> {
  const { hook_event_name: name, session_id: session } = event;
  const isPrompt = name === "PermissionRequest";
  if ((isPrompt || name === "PreToolUse") && ownToolOf(event)) return allowOwnTool(event, options);
  const handle = HANDLERS.get(name);
  if (!handle) return {};
  try {
    const settings = options.settings();
    // Most events need no request, and so need not load node:http.
    const api = new Api((request) => httpTransport(settings)(request));
    const files = new SessionFiles(settings.dataDir, session);
    return (await handle({ ...options, event, session, settings, api, files })) ?? {};
  } catch (error) {
    const why = warn(error);
    return isPrompt ? noCardBecause(why) : {};
  }
}
