import type { Sql } from "postgres";
import { applyMigrations, readMigrations } from "./migrations.ts";

/** All that is missing goes in one transaction, so a failure leaves the database as it was. */
export async function migrate(sql: Sql, folder?: string) {
  const migrations = await readMigrations(folder);
  await sql.begin((transaction) => applyMigrations(transaction, migrations));
}
