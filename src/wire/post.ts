import { z } from "zod";
import { block } from "./blocks.ts";
import { MAX } from "./bounds.ts";
import { metadata } from "./metadata.ts";
import { describeFault, fitReply, reply } from "./reply.ts";
import { response } from "./responses.ts";
import {
  name,
  seconds,
  sessionName,
  slug,
  someText,
  timestamp,
  userId,
  userOrGroupId,
  words,
} from "./text.ts";

/** In `responders`: the person who started the session, else the agent's owner. */
export const OWNER = "owner";

export const itemKey = slug(MAX.key);

const responder = z.union([userOrGroupId, z.literal(OWNER)], {
  error: `must be a Slack user id (U…), a user-group id (S…) or "${OWNER}"`,
});

export const postShape = {
  key: itemKey.describe("Names the need. Posting again under it revises the same card."),
  title: words(MAX.title).describe("The question, in one line."),
  blocks: z.array(block).max(MAX.blocks, `takes at most ${MAX.blocks} blocks`).optional(),
  response,
  needsReply: z
    .boolean()
    .optional()
    .describe(
      "False keeps the answer for reading and makes no delivery. Default: true, but false for `none`.",
    ),
  session: sessionName.optional().describe("The conversation that the reply goes to."),
  inbox: name
    .optional()
    .describe("Default: where the session was started, else the agent's first. Fixed at the first post."),
  metadata: metadata.optional().describe("Returned in deliveries, never shown in Slack. Up to 4 KB."),
  ifRevision: z.int().min(0).optional().describe("Post only at this revision; 0 for a new item."),
  eventId: someText(MAX.eventId).optional().describe("An inbox takes each event id once, from any agent."),
  responders: z
    .array(responder)
    .min(1, "must name at least one person or group")
    .max(MAX.people)
    .optional()
    .describe("Narrows who may answer."),
  quorum: z
    .union([z.int().min(1).max(MAX.people), z.literal("all")], {
      error: `must be a number from 1 to ${MAX.people}, or "all"`,
    })
    .optional()
    .describe("How many different people must approve or acknowledge."),
  requester: userId.optional().describe("May not approve, and is told when the item settles."),
  notify: z.array(userOrGroupId).max(MAX.notify).optional().describe("People or groups to mention."),
  priority: z.enum(["low", "normal", "urgent"]).optional(),
  expiresAt: timestamp.optional(),
  expiresInSeconds: seconds.optional(),
  default: reply.optional().describe("Applied at expiry. Never `approved` or `done`."),
};

export type Post = z.infer<z.ZodObject<typeof postShape>>;

function checkAcrossFields(item: Post, context: z.RefinementCtx) {
  const fault = (path: string[], message: string) => context.addIssue({ code: "custom", path, message });
  const expires = item.expiresAt !== undefined || item.expiresInSeconds !== undefined;

  if (item.expiresAt !== undefined && item.expiresInSeconds !== undefined) {
    fault(["expiresAt"], "give expiresAt or expiresInSeconds, not both");
  }
  if (item.quorum !== undefined && item.response.type !== "approval" && item.response.type !== "none") {
    fault(["quorum"], 'goes only with the responses "approval" and "none"');
  }
  if (item.quorum === "all" && !item.responders) {
    fault(["quorum"], '"all" needs responders to say who all are');
  }
  if (!item.default) return;
  if (!expires) fault(["default"], "needs expiresAt or expiresInSeconds");
  if (item.default.reply === "approved" || item.default.reply === "done") {
    fault(["default", "reply"], `cannot be "${item.default.reply}": only a person can say so`);
  }
  const fit = fitReply(item.response, item.default);
  if ("faults" in fit) for (const each of fit.faults) fault(["default", each.field], describeFault(each));
}

export const post = z
  .strictObject(postShape)
  .superRefine(checkAcrossFields, { when: ({ issues }) => issues.length === 0 });

export const closing = z.strictObject({
  reason: words(MAX.reason),
  revision: z.int().min(1).optional().describe("Close only at this revision."),
});
export const commenting = z.strictObject({ text: words(MAX.comment).describe("Markdown.") });
