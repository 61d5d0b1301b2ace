import type { Sql } from "postgres";
import type { SessionSettings } from "./records.ts";

export function sessionStore(sql: Sql) {
  return {
    list: (agentId: number, after: string, limit: number) => sql<
      { name: string; settings: SessionSettings }[]
    >`
      select name, state as settings from sessions where agent_id = ${agentId} and name > ${after}
      order by name limit ${limit}`,
  };
}
