import type { Logger } from "pino";
import { createServer } from "../api/server.ts";
import { inTime } from "../inbox/directory.ts";
import { startTicks } from "../schedule/ticks.ts";
import { type Database, openDatabase } from "../store/database.ts";
import { migrate } from "../store/migrate.ts";
import { assemble } from "./assemble.ts";
import type { Settings } from "./settings.ts";

const PING_MS = 2000;
/** Work still under way after this is left to its lease, so that we are gone within 20 seconds. */
const DRAIN_MS = 16_000;

export interface RunningServer {
  url: string;
  /** Answers parked waits, finishes what is under way, and closes everything. */
  stop(): Promise<void>;
}

export async function startServer(settings: Settings, log: Logger): Promise<RunningServer> {
  const database = await openDatabase(settings);
  try {
    const running = await startOn(database, settings, log);
    return { url: running.url, stop: () => running.stop().finally(() => database.close()) };
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** The database stays open afterwards: it is the caller's. */
export async function startOn(database: Database, settings: Settings, log: Logger): Promise<RunningServer> {
  function blameDatabase(error: Error & { code?: string }): never {
    const which = database.embedded ? "embedded database" : "database in DATABASE_URL";
    throw new Error(`The ${which} cannot be used: ${error.message || error.code}`, { cause: error });
  }

  await migrate(database.sql).catch(blameDatabase);
  const { services, client, slack, painter, courier, alarms, bulk, waits, housekeeping } = assemble(
    settings,
    database,
    log,
  );
  const { store, admin } = services;
  let stopping: Promise<void> | undefined;

  async function whyNotReady() {
    if (stopping) return "The server is stopping.";
    if (
      !(await inTime(
        store.ping().then(() => true),
        PING_MS,
      ))
    )
      return "The database cannot be reached.";
    return slack.isUsable ? undefined : "Slack cannot be reached, or refuses our token.";
  }

  const server = await createServer({ ...services, whyNotReady }, log);
  slack.addRoute(server);
  // Or a client's keep-alive connection would hold the closing server open.
  server.addHook("onSend", (_request, reply, _payload, done) => {
    if (stopping) reply.header("connection", "close");
    done();
  });

  function pickUpDueWork() {
    alarms.sweep();
    bulk.wake();
    courier.wakeIn(0);
    painter.notice();
  }

  const stopTicks = startTicks(
    {
      everySecond: pickUpDueWork,
      everyFiveSeconds() {
        slack.check();
        return Promise.all([waits.sweep(), store.signals.checkListener()]);
      },
      async everyMinute() {
        housekeeping.run();
        await store.tidy();
      },
      everyQuarterHour: () => slack.catchUp.soon(),
    },
    log,
  );

  async function drain() {
    await stopTicks();
    waits.close();
    await Promise.all([server.close(), slack.stop(), alarms.stop(), bulk.stop(), housekeeping.stop()]);
    await courier.stop();
    await painter.stop();
    await store.signals.close();
  }

  // In one slice: whoever sent the signal does not wait longer for a process that stalls.
  const stop = () =>
    (stopping ??= inTime(drain(), DRAIN_MS, 1).then(() => {
      server.server.closeAllConnections();
      return client.close();
    }));

  try {
    await store.signals.listenToReplicas().catch(blameDatabase);
    if (settings.defaultChannel) await admin.ensureDefaultInbox(settings.defaultChannel).catch(blameDatabase);
    await slack.start();
    const url = await server.listen({ host: settings.host, port: settings.port });
    pickUpDueWork();
    housekeeping.run();
    return { url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
