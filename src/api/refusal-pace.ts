import { MAX } from "../wire/bounds.ts";

const LONGEST_HOLD_MS = 3000;

/**
 * Gives a function that says how long to hold a refusal back. Thousands of callers that try again the moment
 * they are refused would otherwise keep the process refusing, with no time for the requests that it took.
 */
export function refusalPace() {
  let dueAt = -Infinity;
  return (now: number) => {
    dueAt = Math.min(Math.max(dueAt, now - 1000) + 1000 / MAX.refusalsPerSecond, now + LONGEST_HOLD_MS);
    return Math.max(0, dueAt - now);
  };
}
