import { decision } from "./decision.ts";

export const task = decision(
  { open: "has a task for you", settled: "had a task" },
  { label: "Done", reply: "done" },
  { label: "Can't do this", reply: "not-done" },
);
