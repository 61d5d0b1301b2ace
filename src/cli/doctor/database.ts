import { Fault } from "../../slack/checks.ts";
import { agentStore } from "../../store/agents.ts";
import { appliedMigrations } from "../../store/catalog.ts";
import { countServers, openForMaintenance } from "../../store/maintenance.ts";
import { readMigrations, refuseForeignTables } from "../../store/migrations.ts";
import { dataFolder, hasEmbeddedDatabase } from "../data-folder.ts";
import type { LocalServer } from "../local-server.ts";
import { plural, type Report } from "./report.ts";

export interface Installation {
  /** Running on this database. Unknown if it cannot be reached. */
  servers?: number;
  inboxes: { name: string; channel: string }[];
  agents: { name: string; inboxes: string[] }[];
}

/** Only reads: it neither creates the database nor migrates it. */
export async function checkDatabase(
  report: Report,
  databaseUrl?: string,
  local?: LocalServer,
): Promise<Installation> {
  const embedded = `embedded, in ${dataFolder()}`;
  if (!databaseUrl && local) {
    report.add("Database", embedded);
    return { servers: 1, inboxes: local.inboxes, agents: local.agents };
  }
  if (!databaseUrl && !hasEmbeddedDatabase()) {
    report.note("Database", `${embedded}; the server creates it when it first starts`);
    return { servers: 0, inboxes: [], agents: [] };
  }
  let database;
  try {
    database = await openForMaintenance({ databaseUrl, dataDir: dataFolder() });
    const { sql } = database;
    await refuseForeignTables(sql, await readMigrations());
    const servers = databaseUrl ? await countServers(sql) : 0;
    const hasRun = (await appliedMigrations(sql)).length > 0;
    const inboxes = hasRun
      ? await sql<
          Installation["inboxes"]
        >`select name, settings ->> 'channel' as channel from inboxes order by name`
      : [];
    const agents = hasRun ? await agentStore(sql).list() : [];
    report.add(
      "Database",
      databaseUrl ? `PostgreSQL, with ${plural(servers, "server")} running on it` : embedded,
    );
    // Behind a pooler, or as another user, the catalog may not show the server that we can see for ourselves.
    return { servers: Math.max(servers, local ? 1 : 0), inboxes, agents };
  } catch (error) {
    const [what = "", ...fix] = (error as Error).message.split(/(?<=\.) /);
    report.add("Database", new Fault(what, fix.join(" ")));
    return { inboxes: local?.inboxes ?? [], agents: local?.agents ?? [] };
  } finally {
    await database?.close();
  }
}
