import { setTimeout as sleep } from "node:timers/promises";
import { BODIES } from "../limits/bodies.js";
import { COUNTS } from "../limits/counts.js";
import { OVERLOAD } from "../limits/overload.js";
import { ask, startRig } from "../limits/rig.js";
import { SLOW } from "../limits/slow.js";
import { clientOf } from "../support/askwire.js";
import { figure, median, percentile, printTable } from "../support/report.js";
import { cleanUp } from "../support/scope.js";

const CASES = { ...BODIES, ...COUNTS, ...SLOW, ...OVERLOAD };

const HEAP_MB = 192;
/** A parked wait is no load to shed: each needs its memory for as long as it lasts. */
const LARGER_HEAPS = { "waits: a token's fill, 200 more, then all woken": 384 };

const spread = (ms) => (ms.length > 0 ? `${figure(median(ms))} / ${figure(percentile(ms, 1))}` : "–");

/** Meanwhile another agent posts, and none of its posts may fail. */
async function measure(rig, attempt) {
  const bystander = clientOf(rig.server.url, await rig.addAgent("bystander"));
  const posts = [];
  let isOver = false;
  async function standBy() {
    for (; !isOver; await sleep(100)) {
      const sentAt = performance.now();
      await bystander("POST /v1/items", ask(`bystander-${posts.length}`));
      posts.push(performance.now() - sentAt);
    }
  }
  await Promise.all([standBy(), attempt(rig).finally(() => (isOver = true))]);

  const counts = new Map();
  for (const { status } of rig.answers) counts.set(status, (counts.get(status) ?? 0) + 1);
  return {
    Answers: [...counts].map(([status, count]) => `${figure(count)} × ${status}`).join(", "),
    "Refusal ms": spread(rig.answers.filter(({ status }) => !(status < 400)).map(({ ms }) => ms)),
    "Other agent ms": spread(posts),
    "Peak resident MB": figure((await rig.server.usage()).peakRss / 1e6),
  };
}

export async function run(options) {
  const rows = [];
  const failures = [];
  for (const [name, attempt] of Object.entries(CASES).filter(([each]) => options.match.test(each))) {
    const heapMb = LARGER_HEAPS[name] ?? HEAP_MB;
    const rig = await startRig(options, heapMb);
    const startedAt = performance.now();
    try {
      rows.push({ Case: name, "Heap cap MB": heapMb, ...(await measure(rig, attempt)) });
    } catch (error) {
      // A server that has died is the better explanation.
      const cause = await sleep(500)
        .then(() => rig.server.usage())
        .then(
          () => error,
          (death) => death,
        );
      console.error(cause.message);
      failures.push(name);
    }
    const result = failures.includes(name) ? "FAILED" : "held";
    console.error(`${name}: ${result}, in ${figure((performance.now() - startedAt) / 1000)} s`);
    await cleanUp();
  }
  printTable("Limits. Times are the median and the longest", rows);
  if (failures.length > 0) throw new Error(failures.join("; "));
}
