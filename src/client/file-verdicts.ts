// What the item under a file's key says about that file.
import type { Item } from "../wire/item.ts";
import type { Post } from "../wire/post.ts";
import { digestOf, type OfflineFile } from "./offline-file.ts";

/** The agent may have closed the item, or posted anew, by a route that knows nothing of this file. */
export function overtakenBy(item: Item | undefined, { post, recordedAt }: OfflineFile) {
  if (!item || recordedAt === undefined || item.eventId === post.eventId) return undefined;
  if (item.status === "closed" && Date.parse(item.updatedAt) > recordedAt) return "closed";
  // One with an event id came from a file, and so was posted later than it was asked.
  return !item.eventId && Date.parse(item.postedAt) > recordedAt ? "superseded" : undefined;
}

const isSince = (item: Item, askedAt: number) => Date.parse(item.postedAt) >= askedAt;

/** The inbox has had this ask's event id. Whether its answer is this agent's to take depends on the item. */
export function whoseEvent(item: Item | undefined, file: OfflineFile, askedAt: number) {
  if (item && isSince(item, askedAt)) return "already-posted";
  const isItsItem = item?.eventId === file.post.eventId;
  if (!item || file.recordedAt !== undefined) return isItsItem ? "already-posted" : "posted-by-another";
  // Written again since, with no time in it to say whether it is the same ask.
  return isItsItem && item.status === "open" ? "already-posted" : "posted-earlier";
}

const questionIn = ({ title, blocks, response }: Item | Post) => digestOf({ title, blocks, response });

/** Its idempotency key has been used: by this post before it was spooled, with no masks or event id, or by another. */
export const arrivedUnspooled = (item: Item | undefined, { post }: OfflineFile, askedAt: number) =>
  item !== undefined && (isSince(item, askedAt) || questionIn(item) === questionIn(post));
