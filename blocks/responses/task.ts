import { decision } from "./decision.ts";

export const task = decision(
  "has a task for you",
  { label: "Done", reply: "done" },
  { label: "Can't do this", reply: "not-done" },
);
