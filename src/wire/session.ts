import { z } from "zod";
import { MAX } from "./bounds.ts";
import { httpUrl, words } from "./text.ts";

const sessionState = z.enum(["waiting", "running", "ended", "failed"]);
export type SessionState = z.infer<typeof sessionState>;

/** Why an admin's change ended a started session for good. */
export const CUT_OFF_WORDS = {
  "agent-deleted": "the agent was removed",
  "inbox-deleted": "its inbox was deleted",
  "inbox-withdrawn": "the agent no longer has the inbox",
};
export type CutOff = keyof typeof CUT_OFF_WORDS;

export const brief = z.enum(["task", "plan"]).describe("What a started session's first message was.");
export type Brief = z.infer<typeof brief>;

export const sessionUpdate = z
  .strictObject({
    webhookUrl: httpUrl.nullable().optional().describe("Wins over the agent's. Null removes it."),
    label: words(MAX.label).nullable().optional().describe("Shown on cards in place of the name."),
    state: z
      .enum(["running", "failed"], { error: 'must be "running" or "failed"; DELETE ends a session' })
      .optional(),
    error: words(MAX.reason).optional().describe("Why the session failed."),
  })
  .refine((update) => update.error === undefined || update.state === "failed", {
    path: ["error"],
    message: 'goes only with the state "failed"',
  });
export type SessionUpdate = z.infer<typeof sessionUpdate>;

export const session = z.object({
  name: z.string(),
  state: sessionState,
  label: z.string().optional(),
  error: z.string().optional(),
  brief: brief.optional(),
  inbox: z.string().optional().describe("Where it was started."),
  runner: z.string().optional(),
});
export type Session = z.infer<typeof session>;

export const sessionList = z.object({ sessions: z.array(session), nextPage: z.string().optional() });
