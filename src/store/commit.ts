import postgres, { type Sql, type TransactionSql } from "postgres";
import { batched } from "./batch.ts";
import type { Change } from "./change.ts";
import { prepared } from "./database.ts";
import type { CardRecord } from "./records.ts";
import { cardIdOf, sessionLock, Writes } from "./writes.ts";

export interface Committed {
  /** As it now stands, if it has work to do. */
  card?: CardRecord;
}

const COMMIT = `select commit_changes($1, $2::text::json, $3::text::json, $4::text::json, $5::text::json,
  $6::text::json, $7::text::json, $8::text::json, $9, $10::text::json, $11, $12::text::json, $13, $14::text::json,
  $15, $16::text::json, $17::text::json, $18::text::json, $19::text::json) as result`;

/** Larger batches save Postgres little, and leave this process idle while they commit. */
const MOST_CHANGES = 32;

/** A unique key taken, a row deleted or a deadlock: another writer got in between, so read again. */
const LOST_A_RACE = new Set(["23505", "23503", "40P01"]);

/** For whatever changes items or deliveries other than through a commit. */
export function lockSessions(sql: TransactionSql, sessions: { agentId: number; session: string }[]) {
  const names = [...new Set(sessions.map(({ agentId, session }) => sessionLock(agentId, session)))].sort();
  return sql`select pg_advisory_xact_lock(hashtextextended(name, 0)) from unnest(${names}::text[]) name`;
}

async function commitAll(sql: Sql, changes: Change[]) {
  const lost = new Set<number>();
  while (lost.size < changes.length) {
    const writes = new Writes();
    changes.forEach((change, n) => {
      if (!lost.has(n) && !writes.add(n, change)) lost.add(n);
    });
    const [row] = await prepared<{ result: { lost?: number[]; cards?: CardRecord[] | null } }>(
      sql,
      COMMIT,
      ...writes.toArguments(),
    );
    // Nothing was written, so the others go again.
    for (const n of row?.result.lost ?? []) lost.add(n);
    if (row?.result.lost) continue;
    const cards = new Map<string | undefined, CardRecord>(row?.result.cards?.map((card) => [card.id, card]));
    return changes.map((change, n): Committed | undefined =>
      lost.has(n) ? undefined : { card: cards.get(cardIdOf(change)) },
    );
  }
  return changes.map(() => undefined);
}

/** Gives a function that commits a change, or gives undefined if what the change read no longer stands. */
export function committer(sql: Sql) {
  const commit = batched((changes: Change[]) => commitAll(sql, changes), MOST_CHANGES);
  return (change: Change) =>
    commit(change).catch((error: unknown) => {
      if (error instanceof postgres.PostgresError && LOST_A_RACE.has(error.code)) return undefined;
      throw error;
    });
}
