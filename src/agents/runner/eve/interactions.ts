import type { Answer } from "../../../wire/item.ts";
import { answerText, fromSlack, isApproval } from "../../prompts/answers.ts";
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

/** The body of the request that answers. Undefined where eve would not take the answer. */
export function answering(interactionId: string, { request }: Interaction, answer: Answer) {
  const { kind, options = [], allowFreeform } = request;
  const body = (given: object, clientContext?: string) => ({
    answers: [{ interactionId, ...given }],
    idempotencyKey: `answer ${interactionId}`,
    clientContext,
  });
  if (kind === "approval" && !isApproval(answer)) return body({ optionId: "deny", text: answer.note });
  const optionId =
    kind === "approval" ? "approve" : options.find(({ label }) => label === answer.choices?.[0])?.id;
  // eve shows the model an answer's own text only with a denial.
  if (optionId !== undefined) return body({ optionId }, answer.note && fromSlack(answer));
  return allowFreeform || options.length === 0 ? body({ text: answerText(answer) }) : undefined;
}
