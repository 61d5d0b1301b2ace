import type { InboxRecord } from "../store/records.ts";

/** Picks the inboxes of the conversation in which a person typed a command. A DM's inbox names the person. */
export const isInboxOf =
  (channel: string, userId: string) =>
  ({ rules }: InboxRecord) =>
    rules.channel === channel || (rules.channel === userId && channel.startsWith("D"));
