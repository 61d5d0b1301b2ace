import { decision } from "./decision.ts";

export const approval = decision(
  "asks for approval",
  { label: "Approve", reply: "approved" },
  { label: "Decline", reply: "declined", style: "danger" },
);
