import { z } from "zod";
import { MAX } from "./bounds.ts";
import { session } from "./session.ts";
import { clientKey, isStorable, name, NOT_STORABLE, words } from "./text.ts";

const task = z
  .string()
  .trim()
  .min(1, "must not be blank; leave it out to start on the inbox's plan")
  .max(MAX.task, `must be at most ${MAX.task} characters`)
  .refine(isStorable, NOT_STORABLE);

export const starting = z.strictObject({
  agent: name,
  clientKey: clientKey.describe("A repeat starts nothing more, and gives the same session."),
  task: task.optional().describe("The session's first message. Left out, that is the inbox's plan."),
});
export type Starting = z.infer<typeof starting>;

export const started = z.object({ session });

export const claiming = z.strictObject({
  runner: clientKey.describe("Names the runner, across its restarts."),
});

export const sessionMessage = z.strictObject({ text: words(MAX.message).describe("Markdown.") });

export const planText = words(MAX.plan);

export const plan = z.object({ text: z.string(), revision: z.int() });
export type Plan = z.infer<typeof plan>;

export const planEdit = z.strictObject({
  text: planText.describe("The whole new plan, in Markdown."),
  revision: z.int().min(0).describe("The revision that you read."),
});
