import { takeBack } from "../prompts/ask-owner.ts";
import { type Hook, type HookResult, replyTo } from "./hook-event.ts";
import { answersDigest, callDigest, fileOf, type PromptRecord, promptRecords } from "./prompt-records.ts";

// These hooks run in the background, so each judges by when its process started, not by when it gets here.

async function retire({ api, session, files }: Hook, record: PromptRecord, reason: string) {
  try {
    // The cards go first. Once the file has gone, the waiting hook would close them with a vaguer reason.
    await takeBack(api, session, record.id, record.cardCount ?? 0, reason);
  } finally {
    files.remove(fileOf(record));
  }
}

function ranOnSlackAnswer({ event }: Hook, { decided }: PromptRecord) {
  if (!decided?.allowed || decided.answers !== answersDigest(event.tool_input)) return false;
  return event.duration_ms === undefined || performance.timeOrigin - event.duration_ms >= decided.at - 1;
}

/** A tool has run. If its prompt was not decided by Slack's answer, the card says so. */
export async function onToolRan(hook: Hook): Promise<HookResult> {
  const records = promptRecords(hook.files).filter(({ askedAt }) => askedAt < performance.timeOrigin);
  if (records.length === 0) return {};
  const call = callDigest(hook.event);
  const sameCall = records.filter((each) => each.call === call);

  const approved = sameCall.find((each) => ranOnSlackAnswer(hook, each));
  if (approved) {
    hook.files.remove(fileOf(approved));
    // An allow has no place for a note, so it follows the tool's result.
    return approved.decided?.note ? replyTo(hook.event, { additionalContext: approved.decided.note }) : {};
  }
  if (sameCall[0]) await retire(hook, sameCall[0], "Answered in the terminal, and the tool ran.");
  return {};
}

/** A turn that is over has no prompts. A subagent's own may outlive its parent's turn. */
export async function onTurnOver(hook: Hook) {
  const isOver = ({ subagent, askedAt, decided }: PromptRecord) =>
    !decided && subagent === hook.event.agent_id && askedAt < performance.timeOrigin;
  const over = promptRecords(hook.files).filter(isOver);
  await Promise.all(over.map((record) => retire(hook, record, "Answered or cancelled in the terminal.")));
}
