import cron from "node-cron";
import type { Logger } from "pino";

/** Chores by how often they run. Each finds its work in the database, so replicas need no leader. */
export interface Chores {
  everySecond(): unknown;
  everyFiveSeconds(): unknown;
  everyMinute(): unknown;
  everyQuarterHour(): unknown;
}

const EXPRESSIONS: Record<keyof Chores, string> = {
  everySecond: "* * * * * *",
  everyFiveSeconds: "*/5 * * * * *",
  everyMinute: "30 * * * * *",
  everyQuarterHour: "45 */15 * * * *",
};

/** Gives the function that stops the ticks. */
export function startTicks(chores: Chores, log: Logger) {
  // A tick that is late or skipped loses nothing, so node-cron's warnings about those are noise.
  const logger = {
    debug() {},
    info() {},
    warn() {},
    error: (message: string | Error, error?: Error) => log.error({ err: error ?? message }, "a tick failed"),
  };
  const tasks = Object.entries(EXPRESSIONS).map(([name, expression]) =>
    // UTC has no hour that repeats or is skipped.
    cron.schedule(expression, () => chores[name as keyof Chores](), {
      name,
      noOverlap: true,
      timezone: "UTC",
      logger,
    }),
  );
  return async () => {
    for (const task of tasks) await task.destroy();
  };
}
