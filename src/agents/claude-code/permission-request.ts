import { randomId } from "../../client/api.ts";
import { pause } from "../../client/retry.ts";
import { fromSlack } from "../prompts/answers.ts";
import { askOwner, takeBack, TakenBack } from "../prompts/ask-owner.ts";
import { decisionFor } from "./decisions.ts";
import { type Hook, type HookResult, replyTo, toolCallOf } from "./hook-event.ts";
import { answersDigest, callDigest, fileOf, type PromptRecord, promptRecords } from "./prompt-records.ts";
import { abortWhen, readJson, UNTOLD } from "./session-files.ts";
import { cardsFor } from "./tool-cards.ts";

/** Under the plugin's hook timeout of a day, so that a card does not outlive a hook that was killed outright. */
const CARD_LIFE_SECONDS = 23 * 3600;

const IN_TERMINAL = "Answered in the terminal.";

/**
 * A Yes in the terminal leaves this hook running, and no event follows until the tool has finished. Claude Code's
 * status file shows it at once. That file is undocumented, so it only hastens what PostToolUse does anyway.
 */
function watchDialog(statusFile?: string) {
  const statusNow = () => statusFile && readJson<{ status?: string }>(statusFile)?.status;
  let wasShown = statusNow() === "waiting";
  let looksWithout = 0;
  return () => {
    const status = statusNow();
    wasShown ||= status === "waiting";
    looksWithout = status === "busy" || status === "idle" ? looksWithout + 1 : 0;
    // One look could fall between two queued dialogs.
    return wasShown && looksWithout >= 2;
  };
}

/** Asks in Slack while the terminal asks too. Whatever goes wrong, there is no decision and the terminal's stays. */
export async function onPermissionRequest(hook: Hook): Promise<HookResult> {
  const { event, session, api, files } = hook;
  const call = toolCallOf(event);
  const record: PromptRecord = {
    id: randomId(),
    call: callDigest(event),
    subagent: event.agent_id,
    askedAt: performance.timeOrigin,
  };
  const file = fileOf(record);
  for (const earlier of promptRecords(files)) {
    // If the call runs now, that says nothing about the time it was declined.
    if (earlier.call === record.call && earlier.decided?.allowed === false) files.remove(fileOf(earlier));
  }
  files.write(file, record);

  const isDialogGone = watchDialog(hook.statusFile);
  const signal = AbortSignal.any([
    hook.signal,
    abortWhen(() => (!files.has(file) || isDialogGone()) && IN_TERMINAL),
  ]);

  try {
    const cards = cardsFor(call);
    await pause(hook.isAttended ? hook.afterSeconds * 1000 : 0, signal);
    if (!files.has(file)) return {};
    record.cardCount = cards.length;
    files.extend(file, record);

    const prompt = { session, id: record.id, cards };
    const answers = await askOwner(api, prompt, { signal, expiresInSeconds: CARD_LIFE_SECONDS });
    const decision = decisionFor(call, answers);
    if (!decision) throw new Error("The answer does not fit the prompt.");
    signal.throwIfAborted();
    if (!files.has(file)) throw new TakenBack(IN_TERMINAL);

    const allowed = decision.behavior === "allow";
    const noted = answers.find((answer) => answer.reply === "approved" && answer.note);
    record.decided = {
      at: Date.now(),
      allowed,
      answers: answersDigest(allowed ? decision.updatedInput : undefined),
      note: noted && fromSlack(noted),
    };
    files.extend(file, record);
    return replyTo(event, { decision });
  } catch (error) {
    const endedThere = signal.aborted ? String(signal.reason) : error instanceof TakenBack && error.message;
    const reason = endedThere || "Left to the terminal.";
    await takeBack(api, session, record.id, record.cardCount ?? 0, reason).catch(() => {
      // The card is closed at the session's end, or expires.
    });
    files.remove(file);
    if (endedThere) return {};
    files.write(UNTOLD, (error as Error).message);
    throw error;
  }
}
