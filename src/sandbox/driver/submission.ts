import { z } from "zod";
import type { Ack } from "../app/connection.ts";
import { acceptView } from "../web-api/content.ts";
import { InvalidContent } from "../web-api/method.ts";
import type { Context } from "../web-api/method.ts";
import { pushModal } from "../web-api/views.ts";
import type { WebApi } from "../web-api/web-api.ts";
import type { View } from "../workspace/views.ts";

export interface Submission {
  /**
   * `blocked`: Slack's client would not send it. `errors`: the app objected. `failed`: the app did not
   * acknowledge, or answered with something that Slack refuses. The modal stays open after these three.
   */
  outcome: "closed" | "updated" | "pushed" | "errors" | "blocked" | "failed";
  /** Messages by the label of their input. */
  errors: Record<string, string>;
  /** The same messages by block id. */
  blockErrors: Record<string, string>;
  ack?: Ack;
  /** The modal now on top, if any. */
  modal?: View;
}

type Verdict = Pick<Submission, "outcome"> & Partial<Submission>;

const responseAction = z.discriminatedUnion("response_action", [
  z.object({ response_action: z.literal("errors"), errors: z.record(z.string(), z.string().min(1)) }),
  z.object({ response_action: z.enum(["update", "push"]), view: z.unknown() }),
  z.object({ response_action: z.literal("clear") }),
  z.strictObject({ response_action: z.undefined().optional() }),
]);

export function objections(outcome: "errors" | "blocked", modal: View, blockErrors: Record<string, string>) {
  const errors: Record<string, string> = {};
  for (const block of modal.blocks) {
    const error = blockErrors[block.block_id ?? ""];
    if (block.type === "input" && error) errors[block.label.text] = error;
  }
  return { outcome, errors, blockErrors };
}

/** Does to a person's modals what the app's acknowledgement asks for. */
export function applySubmissionAck(api: WebApi, user: string, modal: View, ack: Ack): Submission {
  let verdict: Verdict = { outcome: "failed" };
  if (ack.acked) api.attempt("view_submission", () => (verdict = apply(api.context, user, modal, ack.body)));
  return {
    errors: {},
    blockErrors: {},
    ...verdict,
    ack,
    modal: api.context.workspace.views.stack(user).at(-1),
  };
}

function apply(context: Context, user: string, modal: View, body: unknown): Verdict {
  const { views } = context.workspace;
  const response = responseAction.safeParse(body ?? {}).data;
  if (!response)
    throw invalid("/response_action", "must be errors, update, push or clear, or the body empty");
  switch (response.response_action) {
    case "errors": {
      const inputs = modal.blocks.filter(({ type }) => type === "input").map((block) => block.block_id);
      const stray = Object.keys(response.errors).find((id) => !inputs.includes(id));
      if (stray !== undefined) throw invalid(`/errors/${stray}`, "names no input block, so nobody sees it");
      return objections("errors", modal, response.errors);
    }
    case "update": {
      const content = acceptView(context, response.view, "modal");
      if (views.get(modal.id)) views.update(modal, content);
      return { outcome: "updated" };
    }
    case "push":
      pushModal(context, user, response.view);
      return { outcome: "pushed" };
    default:
      views.close(user, response.response_action === "clear" ? undefined : modal.id);
      return { outcome: "closed" };
  }
}

function invalid(pointer: string, message: string): InvalidContent {
  return new InvalidContent([{ code: "invalid_response", pointer, message }]);
}
