import { z } from "zod";
import { timestamp } from "./text.ts";

/** Each type of event adds its own fields. docs/audit.md lists them. */
const auditEvent = z.looseObject({
  id: z.int(),
  at: timestamp,
  type: z.string(),
  item: z.string().optional(),
});

export const auditPage = z.object({ events: z.array(auditEvent), nextPage: z.string().optional() });
export type AuditPage = z.infer<typeof auditPage>;

export const tokenHolders = z.object({ people: z.array(z.object({ id: z.string(), issuedAt: timestamp })) });
