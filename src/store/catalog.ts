import type { ISql } from "postgres";

export interface Column {
  name: string;
  /** As it is written in SQL. */
  type: string;
  sequence: string | null;
}

export const quoted = (identifier: string) => `"${identifier.replaceAll('"', '""')}"`;

/** The tables of the current schema, with the columns that hold data of their own. */
export async function readTables(sql: ISql): Promise<Map<string, Column[]>> {
  const tables = await sql<{ name: string; columns: Column[] }[]>`
    select t.relname as name, json_agg(json_build_object(
      'name', c.attname,
      'type', format_type(c.atttypid, c.atttypmod),
      'sequence', pg_get_serial_sequence(t.oid::regclass::text, c.attname)) order by c.attnum) as columns
    from pg_class t join pg_attribute c on c.attrelid = t.oid
    where t.relnamespace = (select oid from pg_namespace where nspname = current_schema())
      and t.relkind in ('r', 'p') and not t.relispartition
      and c.attnum > 0 and not c.attisdropped and c.attgenerated = ''
    group by t.relname order by t.relname`;
  return new Map(tables.map(({ name, columns }) => [name, columns]));
}

/** Many programs have a table `migrations`, some with our columns. Ours has this row from the moment it exists. */
const FIRST_MIGRATION = "001_tables.sql";

/** Empty where Askwire has never run. */
export async function appliedMigrations(sql: ISql): Promise<string[]> {
  const columns = (await readTables(sql)).get("migrations")?.map(({ name }) => name) ?? [];
  if (!columns.includes("name") || !columns.includes("applied_at")) return [];
  const names = (await sql<{ name: string }[]>`select name from migrations order by name`).map(
    ({ name }) => name,
  );
  return names.includes(FIRST_MIGRATION) ? names : [];
}

/** For the rest of the transaction: values are written alike on every server, and whole tables are read in order. */
export const prepareForBulk = (sql: ISql) => sql`
  select set_config(name, value, true) from (values
    ('datestyle', 'ISO'), ('intervalstyle', 'postgres'), ('bytea_output', 'hex'), ('extra_float_digits', '3'),
    ('enable_seqscan', 'on'), ('statement_timeout', '0'), ('idle_in_transaction_session_timeout', '0')
  ) setting (name, value)`;
