import { decision } from "./decision.ts";

export const approval = decision(
  { open: "asks for approval", settled: "asked for approval" },
  { label: "Approve", reply: "approved" },
  { label: "Decline", reply: "declined", style: "danger" },
);
