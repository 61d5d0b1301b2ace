import postgres, { type Sql } from "postgres";
import { checkDatabaseUrl } from "./database-url.ts";
import { type Database, DRIVER_OPTIONS, openDatabase } from "./database.ts";

const OLDEST_VERSION = 15;

const FIXES: [RegExp, string][] = [
  [/^28/, "Check its user and password, and that the server's pg_hba.conf admits this machine."],
  [/^3D000$/, "Create the database, with CREATE DATABASE or createdb."],
  [/^(ENOTFOUND|EAI_AGAIN)$/, "Check its host name."],
  [/CERT|TLS|SSL/, "Check its sslmode, and the server's certificate."],
  [/^$/, "Check its parameters."],
  [/./, "Check that PostgreSQL is running at that host and port, and that this machine can reach it."],
];

/**
 * One connection, with no limit on a query's time, to a database that Askwire can run on.
 * Otherwise throws an error that names the fix, and never the password.
 */
export async function openForMaintenance(where: {
  databaseUrl?: string;
  dataDir: string;
}): Promise<Database> {
  if (!where.databaseUrl) return openDatabase(where);
  checkDatabaseUrl(where.databaseUrl);
  let sql: Sql | undefined;
  const close = async () => sql?.end({ timeout: 5 });
  let server;
  try {
    const connection = { application_name: "askwire maintenance" };
    sql = postgres(where.databaseUrl, {
      ...DRIVER_OPTIONS,
      max: 1,
      max_lifetime: null,
      connect_timeout: 5,
      connection,
    });
    [server] = await sql<[{ version: number; encoding: string; mayCreate: boolean | null }]>`
      select current_setting('server_version_num')::integer / 10000 as version,
        current_setting('server_encoding') as encoding,
        has_schema_privilege(current_schema(), 'create') as "mayCreate"`;
  } catch (error) {
    await close();
    const { code = "", message } = error as NodeJS.ErrnoException;
    throw unusable(message || code, FIXES.find(([codes]) => codes.test(code))?.[1]);
  }
  const fault =
    (server.version < OLDEST_VERSION &&
      unusable(`it is PostgreSQL ${server.version}`, `Use ${OLDEST_VERSION} or later.`)) ||
    (server.encoding !== "UTF8" &&
      unusable(`its encoding is ${server.encoding}`, "Create one with ENCODING 'UTF8'.")) ||
    (!server.mayCreate && unusable("its user may not create tables", "Make that user the database's owner."));
  if (!fault) return { sql, byKeys: sql, embedded: false, close };
  await close();
  throw fault;
}

const unusable = (why: string, fix = "") =>
  new Error(`The database in DATABASE_URL cannot be used: ${why}. ${fix}`);

/** Each running server keeps exactly one connection on which it listens for the others' signals. */
export async function countServers(sql: Sql) {
  const listening = await sql`
    select from pg_stat_activity where datname = current_database() and query = 'listen "askwire"'`;
  return listening.count;
}
