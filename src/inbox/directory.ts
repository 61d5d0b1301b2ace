import type { Person } from "../wire/item.ts";
import { Refusal } from "../wire/refusals.ts";
import { isGroupId } from "../wire/text.ts";

export interface Identity extends Person {
  /** `barred` is a bot, a deactivated account or an id that Slack does not know. */
  standing: "member" | "guest" | "outsider" | "barred";
}

/** What Slack knows of people. Answers are cached briefly; a look-up that fails rejects. */
export interface Directory {
  identify(userId: string): Promise<Identity>;
  membersOf(groupId: string): Promise<ReadonlySet<string>>;
  /** `conversation` is a channel id, or a user id for that user's DM. */
  isIn(conversation: string, userId: string): Promise<boolean>;
}

/** A person, with those of the groups in question that they belong to. */
export interface Actor extends Identity {
  groups: string[];
}

/** Leaves most of Slack's three seconds for the commit and the acknowledgement. */
const LOOK_UP_MS = 700;
/** A caller over HTTP has no such limit. */
export const PATIENT_MS = 5000;

export const UNIDENTIFIED = new Refusal(
  "unavailable",
  "Slack did not tell Askwire who you are in time, so nothing was recorded. Please try again.",
  { retryAfterSeconds: 1 },
);

/**
 * A limit is counted in slices, so that a stall of our own uses up one at most. One timer would fire after a slow
 * sync of the embedded database, ahead of the reply that had been waiting in its socket all along.
 */
const SLICES = 5;

/** Undefined if the look-up fails or is late. It runs on regardless, and fills the cache for the next try. */
export function inTime<Found>(lookUp: Promise<Found>, ms = LOOK_UP_MS, slices = SLICES) {
  return new Promise<Found | undefined>((resolve) => {
    let slicesLeft = slices;
    const end = (found?: Found) => {
      clearInterval(timer);
      resolve(found);
    };
    const timer = setInterval(() => {
      if (--slicesLeft === 0) end();
    }, ms / slices);
    lookUp.then(end, () => end());
  });
}

export async function findActor(directory: Directory, userId: string, named: string[]): Promise<Actor> {
  const groupIds = [...new Set(named.filter(isGroupId))];
  const [identity, members] = await Promise.all([
    directory.identify(userId),
    Promise.all(groupIds.map((groupId) => directory.membersOf(groupId))),
  ]);
  return { ...identity, groups: groupIds.filter((_, index) => members[index]?.has(userId)) };
}

export const personOf = ({ id, name }: Person): Person => ({ id, name });
