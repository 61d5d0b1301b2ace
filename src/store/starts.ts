import type { Sql } from "postgres";
import type { Plan } from "../wire/start.ts";
import { recordEvent } from "./audit.ts";
import type { AuditEvent } from "./change.ts";
import type { CardRecord, SessionSettings } from "./records.ts";

/** A started session with all that its card shows. */
export interface StartRecord {
  id: string;
  agentId: number;
  agent: string;
  session: string;
  settings: SessionSettings;
  /** The task, or the plan as it was then. */
  text: string;
  repository: string | null;
  /** The inbox's conversation. */
  target: string;
  card: CardRecord;
}

export function startStore(sql: Sql) {
  return {
    async find(id: string) {
      const [start] = await sql<StartRecord[]>`
        select t.id, a.id as "agentId", a.name as agent, t.session, s.state as settings,
          coalesce(t.task, t.plan_copy) as text, t.repository, b.settings ->> 'channel' as target, card_json(c) as card
        from starts t
        join agents a on a.id = t.agent_id
        join sessions s on s.agent_id = t.agent_id and s.name = t.session
        join inboxes b on b.id = t.inbox_id
        join cards c on c.id = t.id
        where t.id = ${id}`;
      return start;
    },

    async readPlan(inboxId: number) {
      const [plan] = await sql<{ text: string | null; revision: number }[]>`
        select plan as text, plan_revision as revision from inboxes where id = ${inboxId}`;
      return plan;
    },

    /** Undefined if the plan no longer stands at that revision. */
    writePlan: (inboxId: number, { text, revision }: Plan, event: AuditEvent) =>
      sql.begin(async (transaction) => {
        const [plan] = await transaction<Plan[]>`
          update inboxes set plan = ${text}, plan_revision = plan_revision + 1
          where id = ${inboxId} and plan_revision = ${revision} returning plan as text, plan_revision as revision`;
        if (plan) await recordEvent(transaction, { ...event, revision: plan.revision });
        return plan;
      }),
  };
}
