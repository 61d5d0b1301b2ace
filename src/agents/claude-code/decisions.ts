import type { Answer } from "../../wire/item.ts";
import { answerText, fromSlack, isApproval } from "../prompts/answers.ts";
import { questionsOf, type ToolCall } from "./tool-cards.ts";

/** The same shape answers a PermissionRequest hook and a `can_use_tool` request. */
export type Decision =
  | { behavior: "allow"; updatedInput: Record<string, unknown>; updatedPermissions?: object[] }
  | { behavior: "deny"; message: string };

/** Leaves plan mode for the mode that asks before each edit: the card offered no more than that. */
const LEAVE_PLAN_MODE = { type: "setMode", mode: "default", destination: "session" };

/** `answers` are those of `cardsFor(call)`, in order. Without all of them there is no decision. */
export function decisionFor(call: ToolCall, answers: Answer[]): Decision | undefined {
  const questions = questionsOf(call);
  if (questions) {
    const texts: Record<string, string> = {};
    const annotations: Record<string, { notes: string }> = {};
    for (const [position, { question }] of questions.entries()) {
      const answer = answers[position];
      if (!answer?.by.length) return undefined;
      texts[question] = answerText(answer);
      if (answer.choices && answer.note) annotations[question] = { notes: answer.note };
    }
    // What the model put under these names itself must not pass for the person's words.
    const { answers: _answers, annotations: _annotations, ...input } = call.input;
    const hasNotes = Object.keys(annotations).length > 0;
    return {
      behavior: "allow",
      updatedInput: { ...input, answers: texts, ...(hasNotes && { annotations }) },
    };
  }

  const [answer] = answers;
  if (answer?.reply === "declined") return { behavior: "deny", message: fromSlack(answer) };
  if (!isApproval(answer)) return undefined;
  const leavesPlanMode = call.tool === "ExitPlanMode" && { updatedPermissions: [LEAVE_PLAN_MODE] };
  return { behavior: "allow", updatedInput: call.input, ...leavesPlanMode };
}
