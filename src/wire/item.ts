import { z } from "zod";
import { blockAsRead } from "./blocks.ts";
import { postShape } from "./post.ts";
import { replyShape } from "./reply.ts";
import { responseAsRead } from "./responses.ts";
import { clientKey, timestamp } from "./text.ts";

export const person = z.object({ id: z.string(), name: z.string().optional() });
export type Person = z.infer<typeof person>;

/** How an answer was given. The card and the audit trail say so. */
export type Via = "button" | "modal" | "thread" | "home" | "token";

const replyAsRead = z.object(replyShape(z.object));

export const answer = replyAsRead.extend({
  by: z.array(person).describe("Empty for a default applied at expiry."),
});
export type Answer = z.infer<typeof answer>;

const comment = z.object({
  text: z.string(),
  by: person.optional().describe("Absent on the agent's own comments."),
  revision: z.int(),
  at: timestamp,
});
export type Comment = z.infer<typeof comment>;

const { ifRevision: _precondition, ...postedFields } = postShape;

export const item = z.object({
  ...postedFields,
  id: z.string(),
  agent: z.string(),
  session: z.string(),
  inbox: z.string(),
  blocks: z.array(blockAsRead()).optional(),
  response: responseAsRead(),
  needsReply: z.boolean(),
  default: replyAsRead.optional(),
  revision: z.int(),
  version: z.int().describe("The wire version that this revision was posted under."),
  status: z.enum(["open", "answered", "closed", "expired"]),
  answer: answer.optional(),
  heldUntil: timestamp.optional().describe("Only people see this: the agent gets the answer then."),
  closedReason: z.string().optional(),
  comments: z.array(comment).optional(),
  acknowledgedBy: z.array(person).optional(),
  masked: z.int().optional().describe("How many credentials were masked before the item was stored."),
  card: z.object({ state: z.enum(["pending", "posted", "failed"]), error: z.string().optional() }),
  postedAt: timestamp,
  updatedAt: timestamp,
});
export type Item = z.infer<typeof item>;

/** What a revision asks, as stored. Its parts may be of types that a newer release wrote. */
export type Content = Omit<Pick<Item, keyof typeof postedFields>, "key" | "session" | "inbox">;

export const postedItem = item.extend({
  postedRevision: z
    .int()
    .describe("The revision to wait for. Behind `revision` only when a late retry finds the item revised."),
});
export type PostedItem = z.infer<typeof postedItem>;

export const itemList = z.object({
  items: z.array(item),
  cursor: z.string(),
  nextPage: z.string().optional(),
});
export type ItemList = z.infer<typeof itemList>;

export const answering = z.strictObject({
  revision: z.int().min(1),
  clientKey,
  ...replyShape(z.strictObject),
});
export type Answering = z.infer<typeof answering>;

export const answerResult = z.object({ item, taken: z.boolean() });
export type AnswerResult = z.infer<typeof answerResult>;

export const uploadedFile = z.object({ fileId: z.string() });
