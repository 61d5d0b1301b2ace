import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import postgres from "postgres";
import { onCleanUp } from "./scope.js";

const MS_PER_TICK = 10;

function connect(url) {
  const sql = postgres(url, { max: 1, onnotice() {} });
  onCleanUp(() => sql.end({ timeout: 5 }));
  return sql;
}

export async function describePostgres() {
  const [found] = await connect(process.env.TEST_DATABASE_URL)`
    select split_part(current_setting('server_version'), ' ', 1) as version,
      current_setting('fsync') as fsync, current_setting('synchronous_commit') as commit`;
  const warning = found.fsync === "off" || found.commit === "off" ? " (NOT DURABLE: not to be quoted)" : "";
  return `PostgreSQL ${found.version} with fsync ${found.fsync} and synchronous_commit ${found.commit}${warning}`;
}

/** NaN unless PostgreSQL runs on this machine, under Linux. */
function cpuMsOf(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, "latin1").split(" ");
    return fields[1] === "(postgres)" ? (Number(fields[13]) + Number(fields[14])) * MS_PER_TICK : NaN;
  } catch {
    return NaN;
  }
}

/** A database of its own, dropped at clean-up. */
export async function createDatabase() {
  const cluster = connect(process.env.TEST_DATABASE_URL);
  const name = `askwire_bench_${randomBytes(6).toString("hex")}`;
  await cluster`create database ${cluster(name)}`;
  onCleanUp(() => cluster`drop database ${cluster(name)} with (force)`);
  const url = Object.assign(new URL(process.env.TEST_DATABASE_URL), { pathname: name }).href;

  async function cpuByProcess() {
    const rows = await cluster`select pid from pg_stat_activity where datname = ${name} or datname is null`;
    return new Map(rows.map(({ pid }) => [pid, cpuMsOf(pid)]).filter(([, ms]) => ms >= 0));
  }

  return {
    url,
    sql: connect(url),
    /** Gives a function that says how much CPU this database's processes, and the shared ones, have used since. */
    async meterCpu() {
      const before = await cpuByProcess();
      return async () => {
        const used = [...(await cpuByProcess())].map(([pid, ms]) => ms - (before.get(pid) ?? 0));
        return used.length > 0 ? used.reduce((sum, ms) => sum + ms) : NaN;
      };
    },
  };
}
