import type { Sql } from "postgres";

export function fileStore(sql: Sql) {
  return {
    async add(id: string, agentId: number, mediaType: string, bytes: Buffer) {
      await sql`
        insert into files (id, agent_id, media_type, bytes, uploaded_at)
        values (${id}, ${agentId}, ${mediaType}, ${bytes}, clock_ms())`;
    },

    /** Those of `ids` that this agent uploaded. */
    find: (agentId: number, ids: string[]) => sql<{ id: string; slackFileId: string | null }[]>`
      select id, slack_file_id as "slackFileId" from files where id = any (${ids}::text[]) and agent_id = ${agentId}`,

    async read(id: string) {
      const [file] = await sql<{ mediaType: string; bytes: Buffer }[]>`
        select media_type as "mediaType", bytes from files where id = ${id}`;
      return file;
    },

    async markInSlack(id: string, slackFileId: string) {
      await sql`update files set slack_file_id = ${slackFileId} where id = ${id}`;
    },
  };
}
