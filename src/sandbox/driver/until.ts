import type { Workspace } from "../workspace/workspace.ts";

const PATIENCE_MS = 15_000;

export class TimedOut extends Error {}

/** Resolves with the first truthy value that `look` gives. It looks again after each change. */
export function until<Found>(
  workspace: Workspace,
  look: () => Found | undefined | null | false | "" | 0,
  { timeoutMs = PATIENCE_MS, sought = String(look) } = {},
): Promise<Found> {
  // Made here so that its stack names the caller.
  const timedOut = new TimedOut(`Waited ${timeoutMs} ms for ${sought}`);
  return new Promise((resolve, reject) => {
    const stop = () => {
      clearTimeout(timer);
      workspace.off("change", lookSoon);
    };
    const lookNow = () => {
      try {
        const found = look();
        if (!found) return;
        resolve(found);
      } catch (error) {
        reject(error);
      }
      stop();
    };
    // A change is announced in the middle of a call, which should finish first.
    const lookSoon = () => queueMicrotask(lookNow);
    const timer = setTimeout(() => {
      stop();
      timedOut.message += `\nRefused so far: ${JSON.stringify(workspace.refusals.slice(-3))}`;
      reject(timedOut);
    }, timeoutMs);
    timer.unref();
    workspace.on("change", lookSoon);
    lookNow();
  });
}
