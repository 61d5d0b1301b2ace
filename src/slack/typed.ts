import type { ViewResponseAction } from "@slack/bolt";
import { typedTexts, type Values } from "../../blocks/answers.ts";
import { findCredential } from "../secrets/mask.ts";

/** `errors` are keyed by the block id of their input. */
export const errorsBeside = (errors: Record<string, string>): ViewResponseAction => ({
  response_action: "errors",
  errors,
});

export function refuseCredentials(values: Values) {
  const errors = typedTexts(values).flatMap(({ blockId, text }) => {
    const kind = findCredential(text);
    return kind
      ? [[blockId, `This holds ${kind}. Answers end up in the agent's transcript, so take it out.`]]
      : [];
  });
  return errors.length > 0 ? errorsBeside(Object.fromEntries(errors)) : undefined;
}
