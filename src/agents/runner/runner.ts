import { setMaxListeners } from "node:events";
import { paceWaits } from "../../client/api.ts";
import { isRefused } from "../../client/errors.ts";
import { EVERY_SESSION, MAX } from "../../wire/bounds.ts";
import type { SessionRecord } from "./records.ts";
import { Session, type Surroundings } from "./session.ts";
import { briefingFor, isOfType } from "./wording.ts";

type Serve = (record: SessionRecord, ...claimed: Parameters<Session["serve"]>) => void;

const newRecord = (session: string): SessionRecord => ({
  session,
  briefing: briefingFor(),
  working: false,
  prompts: {},
  state: {},
});

/** Its records, and whatever it claimed just before a crash and has no record of. */
async function ownSessions({ api, records, signal }: Surroundings) {
  const recorded = new Map(records.all().map((record) => [record.session, record]));
  const own: SessionRecord[] = [];
  let page: string | undefined;
  do {
    const { sessions, nextPage } = await api.sessions({ page }, { signal, failFast: true });
    for (const { name, state, runner } of sessions) {
      if (runner === records.runner && (state === "running" || recorded.has(name)))
        own.push(recorded.get(name) ?? newRecord(name));
    }
    page = nextPage;
  } while (page);
  return own;
}

/** A name that never claims sees the unclaimed starts and nothing else. */
const readStarts = ({ api, records, signal }: Surroundings, wait?: number) =>
  api.deliveries({ session: EVERY_SESSION, runner: `${records.runner} (starts)`, wait }, { signal });

/** A start is claimed only once it has a slot, so that until then another runner can take it. */
async function claimStarts(around: Surroundings, serve: Serve) {
  const { api, records, slots, signal, log } = around;
  for (;;) {
    const asked = performance.now();
    let hasClaimed = false;
    for (const start of await readStarts(around, MAX.waitSeconds)) {
      if (!isOfType(start, "session.start")) continue;
      const { session, brief, by } = start.data;
      const slot = await slots.take(signal);
      try {
        await api.claimSession(session, records.runner, { signal });
      } catch (error) {
        slot.release();
        if (isRefused(error, "already_claimed", "session_ended", "not_started", "not_found")) continue;
        throw error;
      }
      hasClaimed = true;
      serve(newRecord(session), { start, slot });
      log(`${session}: Started by ${by.name ?? by.id} on ${brief === "task" ? "a task" : "the plan"}.`);
    }
    if (!hasClaimed) await paceWaits(asked, signal);
  }
}

/** Runs until `signal` aborts, and leaves its sessions ready to be taken up again. Throws if Askwire refuses it. */
export async function runSessions(given: Surroundings, onReady: (resumed: number) => void) {
  const broken = new AbortController();
  const around = { ...given, signal: AbortSignal.any([given.signal, broken.signal]) };
  setMaxListeners(0, around.signal);
  const serving = new Set<Promise<unknown>>();
  const serve: Serve = (record, claimed) => {
    const served = new Session(record, around)
      .serve(claimed)
      .catch((error: unknown) => broken.abort(error))
      .finally(() => serving.delete(served));
    serving.add(served);
  };

  try {
    const own = await ownSessions(around);
    // If Askwire will give it no starts, it says so before any session is opened.
    await readStarts(around);
    for (const record of own) serve(record);
    onReady(own.length);
    await claimStarts(around, serve);
  } catch (error) {
    broken.abort(error);
  }
  await Promise.all(serving);
  if (!given.signal.aborted) throw broken.signal.reason;
}
