import type { Answer } from "../../../wire/item.ts";
import { answerText, isApproval } from "../../prompts/answers.ts";
import {
  approvalCard,
  type Card,
  codeBlock,
  detailBlocks,
  questionCard,
  titleOr,
} from "../../prompts/cards.ts";

export interface Call {
  name: string;
  input?: unknown;
}

/** What eve asks a person, with the tool call that it is about. */
export interface Interaction {
  request: {
    kind: string;
    prompt: string;
    title?: string;
    options?: { id: string; label: string; description?: string }[];
    allowFreeform?: boolean;
  };
  call?: Call;
}

export function cardFor({ request: { kind, prompt, title, options = [] }, call }: Interaction): Card {
  if (kind !== "approval") return questionCard({ question: prompt, header: title, options });
  const heading = titleOr(prompt, "Use a tool");
  return approvalCard(heading, [
    ...(heading === prompt ? [] : [codeBlock(prompt)]),
    ...detailBlocks({ tool: call?.name }),
    ...detailBlocks(call?.input ?? {}),
  ]);
}

/** In eve's form. Undefined where eve would not take the answer. */
export function answerFor({ request: { kind, options = [], allowFreeform } }: Interaction, answer: Answer) {
  if (kind === "approval") return { optionId: isApproval(answer) ? "approve" : "deny", text: answer.note };
  const chosen = options.find(({ label }) => label === answer.choices?.[0]);
  if (chosen) return { optionId: chosen.id, text: answer.note };
  return allowFreeform || options.length === 0 ? { text: answerText(answer) } : undefined;
}
