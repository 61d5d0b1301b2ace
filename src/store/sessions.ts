import type { Sql } from "postgres";
import type { SessionSettings } from "./records.ts";

export function sessionStore(sql: Sql) {
  return {
    async agentsWithLive(atLeast: number) {
      const rows = await sql<{ id: number }[]>`
        select agent_id as id from sessions where not ended group by agent_id having count(*) >= ${atLeast}`;
      return rows.map(({ id }) => id);
    },

    list: (agentId: number, after: string, limit: number) => sql<
      { name: string; settings: SessionSettings }[]
    >`
      select name, state as settings from sessions where agent_id = ${agentId} and name > ${after}
      order by name limit ${limit}`,
  };
}
