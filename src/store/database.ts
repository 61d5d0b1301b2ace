import postgres, { type Sql } from "postgres";

export interface Database {
  sql: Sql;
  /**
   * For the batched statements that find rows by their keys, whose plans are kept. As tables grow, Postgres would go
   * back to planning them at every call, which takes five times as long as running them. Lists do need that.
   */
  byKeys: Sql;
  /** One process and one connection, with no LISTEN and no autovacuum. */
  embedded: boolean;
  /** Connections apart from `sql`, for the caller to end. The embedded database has none. */
  connectAgain?: () => Sql;
  close(): Promise<void>;
}

export const SESSION_SETTINGS = {
  // Every query has an index. A plan cached while a table was small would go on scanning it in a flood.
  enable_seqscan: "off",
  jit: "off",
  // commit_changes relies on seeing what committed while it waited for a lock.
  default_transaction_isolation: "read committed",
} as const;

export const DRIVER_OPTIONS = {
  onnotice: () => {},
  transform: { undefined: null },
  // Our bigints are times and counts, all far below 2^53.
  types: { bigint: { to: 20, from: [20], parse: Number, serialize: String } },
};

function connect(url: string): Database {
  const pool = (max: number, settings = {}) =>
    postgres(url, {
      ...DRIVER_OPTIONS,
      max,
      connect_timeout: 5,
      query_timeout: 20,
      backoff: (attempt) => Math.min(0.1 * attempt, 1),
      connection: { application_name: "askwire", ...SESSION_SETTINGS, ...settings },
    });
  const [sql, byKeys] = [pool(8), pool(5, { plan_cache_mode: "force_generic_plan" })];
  // With the drain before it, this must fit in the 20 seconds that a stop may take.
  async function close() {
    await Promise.all([sql, byKeys].map((each) => each.end({ timeout: 1 })));
  }
  return { sql, byKeys, embedded: false, connectAgain: () => pool(8), close };
}

export async function openDatabase(where: { databaseUrl?: string; dataDir: string }): Promise<Database> {
  if (where.databaseUrl) return connect(where.databaseUrl);
  // PGlite is heavy to load, so a server with PostgreSQL never does.
  const { openEmbedded } = await import("./embedded.ts");
  return openEmbedded(where.dataDir);
}

/** Runs SQL that is put together from constants, as a prepared statement. Values go in `parameters`. */
export const prepared = <Row extends object>(
  sql: Sql,
  text: string,
  ...parameters: postgres.ParameterOrJSON<never>[]
) => sql.unsafe<Row[]>(text, parameters, { prepare: true });

const OUTAGE_CODE =
  /^(08|53|57|CONNECT|QUERY_TIMEOUT|QUEUE_TIMEOUT|E(CONN|PIPE|TIMEDOUT|HOST|NET|NOTFOUND|AI_))/;

/** Whether an error means that the database cannot be reached just now, as opposed to a bug. */
export const isOutage = (error: unknown) =>
  error instanceof Error && "code" in error && OUTAGE_CODE.test(String(error.code));
