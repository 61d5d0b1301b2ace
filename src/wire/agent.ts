import { z } from "zod";
import { MAX } from "./bounds.ts";
import { httpUrl, name, userId } from "./text.ts";

const inboxes = z.array(name).min(1, "must name at least one inbox").max(MAX.inboxesPerAgent);

export const newAgent = z.strictObject({
  name,
  owner: userId.optional(),
  inboxes: inboxes.optional().describe('Default: ["default"]. The first is where its posts go.'),
  webhookUrl: httpUrl.optional(),
});
export type NewAgent = z.infer<typeof newAgent>;

/** Null removes a setting. */
export const agentPatch = z
  .strictObject({ owner: userId.nullable(), inboxes, webhookUrl: httpUrl.nullable() })
  .partial();
export type AgentPatch = z.infer<typeof agentPatch>;

export const rotation = z.strictObject({
  overlapSeconds: z
    .int()
    .min(0)
    .max(30 * 86_400)
    .optional()
    .describe(
      "How long the old token and webhook secret keep working. Default: 3,600. After a leak, give 0, which also removes the sessions' webhooks.",
    ),
});

export const agent = z.object({
  name: z.string(),
  owner: z.string().optional(),
  inboxes: z.array(z.string()),
  webhookUrl: z.string().optional(),
});
export type Agent = z.infer<typeof agent>;

export const agentList = z.object({ agents: z.array(agent) });

export const agentSecrets = z.object({ name: z.string(), token: z.string(), webhookSecret: z.string() });
export type AgentSecrets = z.infer<typeof agentSecrets>;
