import { decisionFor } from "../../claude-code/decisions.ts";
import { cardsFor, type ToolCall } from "../../claude-code/tool-cards.ts";
import { fromSlack } from "../../prompts/answers.ts";
import type { Host } from "../runtime.ts";

/** The reply to a `can_use_tool` request, unless that was withdrawn. `note` is what came with an approval. */
export async function decide({ prompts, say }: Host<object>, id: string, call: ToolCall) {
  const answers = await prompts.ask(id, cardsFor(call));
  if (!answers) return undefined;
  const given = Array.isArray(answers) ? answers : [];
  const decision = given.length > 0 && decisionFor(call, given);
  if (decision) {
    const noted = given.find(({ reply, note }) => reply === "approved" && note);
    return { decision, note: noted && `About that use of ${call.tool}: ${fromSlack(noted)}` };
  }
  const why = "unanswered" in answers ? answers.unanswered : "The answer does not fit the prompt.";
  await say(`${call.tool} was not allowed. ${why} Reply here to carry on.`, id);
  // Ending the turn frees the slot. Otherwise the model could ask again and again.
  return { decision: { behavior: "deny", message: why, interrupt: true }, interrupts: true };
}
