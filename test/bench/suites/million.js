import assert from "node:assert/strict";
import { MCP_OVER_HTTP } from "../operations/mcp.js";
import { ROUTES } from "../operations/routes.js";
import { HOME } from "../operations/slack.js";
import { byGap, throwFailures, timeOperations } from "../operations/timing.js";
import { startWorld } from "../operations/world.js";
import { cloneItems } from "../support/clone.js";
import { inLanes, until } from "../support/pacing.js";
import { figure, printGoals, printTable, verdict } from "../support/report.js";

/** Both databases get these, which fill a page of every list, so that both send replies of the same size. */
const REAL_ITEMS = 250;
const GOAL = 1.5;

async function startWithHistory(options, name) {
  const world = await startWorld(options, name);
  await inLanes(REAL_ITEMS, 8, () => world.answered());
  await world.tidy();
  await until("every card to be drawn", async () => {
    const behind = await world.database.sql`select from cards where due_at is not null limit 1`;
    return behind.length === 0;
  });
  return world;
}

export async function run(options) {
  const wanted = options.quick ? 20_000 : 1_000_000;
  const worlds = [await startWithHistory(options, "nearly empty"), await startWithHistory(options, "full")];
  const { sql } = worlds[1].database;
  console.log(
    `\nCopying ${REAL_ITEMS} real items to ${figure(wanted)}, all of one agent, session and inbox…`,
  );
  await cloneItems(sql, wanted / REAL_ITEMS - 1);
  for (const { database } of worlds) await database.sql`vacuum analyze`;
  const [{ settled, size }] = await sql`
    select count(*)::integer as settled, pg_size_pretty(pg_database_size(current_database())) as size
    from items where phase = 'answered'`;
  assert.equal(settled, wanted);

  const effort = options.quick ? { warmUps: 1, samples: 3 } : { warmUps: 10, samples: 31 };
  const operations = { ...ROUTES, ...MCP_OVER_HTTP, ...HOME };
  const results = byGap(await timeOperations(operations, worlds, { ...effort, match: options.match }));
  printTable(
    `${figure(settled)} settled items (${size}): median ms, worst first`,
    results.map(({ name, medians: [few, many], gap, error }) => ({
      Operation: name,
      [`${REAL_ITEMS} items`]: figure(few, 2),
      [`${figure(settled)} items`]: figure(many, 2),
      Ratio: `${figure(gap, 2)}×`,
      Result: error ? "FAILED" : verdict(gap <= GOAL),
    })),
  );
  throwFailures(results);
  const [worst] = results;
  if (worst)
    printGoals([[`The worst: ${worst.name}`, `≤ ${GOAL}×`, `${figure(worst.gap, 2)}×`, worst.gap <= GOAL]]);
}
