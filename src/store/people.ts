import type { Sql } from "postgres";
import { recordEvent } from "./audit.ts";
import { batched } from "./batch.ts";

/** People's tokens. Each person has at most one. */
export function peopleStore(sql: Sql) {
  return {
    list: () => sql<{ id: string; issuedAt: number }[]>`
      select slack_user_id as id, issued_at as "issuedAt" from people order by slack_user_id`,

    /** By a token's hash. */
    findByToken: batched(async (hashes: string[]) => {
      const rows = await sql<{ id: string | null }[]>`
        select (select slack_user_id from people where token_hash = hash) as id from unnest(${hashes}::text[]) hash`;
      return rows.map(({ id }) => (id === null ? undefined : { id }));
    }),

    issue: (id: string, tokenHash: string) =>
      sql.begin(async (transaction) => {
        await transaction`
          insert into people values (${id}, ${tokenHash}, clock_ms())
          on conflict (slack_user_id) do update set token_hash = excluded.token_hash, issued_at = excluded.issued_at`;
        await recordEvent(transaction, { type: "token.issued", by: { id } });
      }),

    revoke: (id: string) =>
      sql.begin(async (transaction) => {
        const { count } = await transaction`delete from people where slack_user_id = ${id}`;
        if (count > 0) await recordEvent(transaction, { type: "token.revoked", person: id });
        return count > 0;
      }),
  };
}
