import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const WRITES = ["chat.postMessage", "chat.update", "reactions.add"];
const CALLS = [...WRITES, "conversations.history", "conversations.replies"];

/** Every fault but the kill, by name. Each resolves once it is over. */
export function faultsOf({ slack, receiver, database, random }) {
  const { faults } = slack;
  const aWhile = () => sleep(random.between(500, 1200));
  async function lasting(...active) {
    await aWhile();
    for (const fault of active) fault.clear();
  }
  const some = () => ({ matching: () => random.chance(0.4) });

  return {
    "Slack answers 429": () => lasting(...CALLS.map((method) => faults.rateLimit(method, { times: 2 }))),
    "Slack answers 5xx": () =>
      lasting(
        ...CALLS.map((method) =>
          faults.httpError(method, {
            status: random.pick([500, 503]),
            stored: random.chance(0.5),
            ...some(),
          }),
        ),
      ),
    "Slack loses replies": () => lasting(...WRITES.map((method) => faults.storeThenReset(method, some()))),
    "Slack is down": () => lasting(faults.outage()),
    "Slack drops the sockets": () => faults.dropSockets(),
    async "Slack repeats events"() {
      faults.events({ copies: 3, onlyAsRetry: random.chance(0.5) });
      await aWhile();
      faults.events({});
    },
    async "Slack reorders events"() {
      const held = faults.holdEvents();
      await aWhile();
      void held.release({ reversed: true });
    },
    "receiver refuses connections": () => receiver.refuseFor(600),
    ...(database && {
      "LISTEN is cut silently": () => database.proxy.silenceListeners(),
      "PostgreSQL restarts": () =>
        promisify(execFile)(database.control, ["restart", "--mode", random.pick(["immediate", "fast"])]),
    }),
  };
}

/** Slack does what it is asked and keeps its answers back meanwhile, so that `kill` strikes in the middle of calls. */
export async function midCall(slack, kill) {
  const gates = WRITES.map((method) => slack.faults.gate(method, { stored: true }));
  await Promise.race([...gates.map(({ reached }) => reached), sleep(5000)]);
  await sleep(100);
  await kill();
  for (const gate of gates) gate.release();
}
