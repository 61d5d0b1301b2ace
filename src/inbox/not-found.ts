import type { AgentRecord } from "../store/records.ts";
import { Refusal } from "../wire/refusals.ts";

// What is not yours is not found, so that nobody learns what exists by asking for it.

export const NO_SUCH_ITEM = new Refusal("not_found", "There is no such item, or it is not yours to see.");
export const NO_SUCH_SESSION = new Refusal("not_found", "This agent has no session of that name.");
export const NO_SUCH_DELIVERY = new Refusal("not_found", "This agent has no delivery with that id.");
export const NO_SUCH_INBOX = new Refusal(
  "not_found",
  "There is no such inbox, or you are not in its conversation.",
);

export const notGiven = ({ inboxes }: AgentRecord) =>
  new Refusal(
    "not_found",
    `inbox: this agent was not given that inbox. It has: ${inboxes.join(", ") || "none"}.`,
  );

export const REVOKED = new Refusal("unauthorized", "This token has been revoked.");
