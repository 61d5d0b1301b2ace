import postgres, { type Sql, type TransactionSql } from "postgres";

const MAX_TRIES = 5;

/** A transaction that takes many rows which commits take too, in another order, and so may be the one to give way. */
export async function despiteDeadlocks<Result>(
  sql: Sql,
  work: (transaction: TransactionSql) => Promise<Result>,
) {
  for (let tries = 1; ; tries++) {
    try {
      return await sql.begin(work);
    } catch (error) {
      if (!(error instanceof postgres.PostgresError && error.code === "40P01") || tries === MAX_TRIES)
        throw error;
    }
  }
}
