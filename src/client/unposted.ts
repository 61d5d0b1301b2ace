// Where a key's latest post got no further than a file, the server's item is an earlier question. Today's deploy must
// not inherit yesterday's approval, so each such file has a record, and whoever reads by key checks the records.
import { dirname, join, sep } from "node:path";
import { DEFAULT_SESSION } from "../wire/bounds.ts";
import type { Item } from "../wire/item.ts";
import { eventIdOf, fs, isInside, repositoryAround } from "./files.ts";
import { describeOutcome } from "./report.ts";
import type { ClientSettings } from "./settings.ts";
import { askerOf, holderOf, recordsFor, type Spooled } from "./trust.ts";

const NEWS_MS = 86_400_000;

export interface Subject {
  key: string;
  session?: string;
}

export interface Unposted extends Required<Subject> {
  path: string;
  why: string;
  /** What the server has under that key. */
  earlier?: Item;
}

export const subjectOf = ({ key, session = DEFAULT_SESSION }: Subject) => `${key} ${session}`;

/** The keys, of any session, whose latest post is not among these items. */
export function findUnposted(settings: ClientSettings, items: Item[]): Unposted[] {
  const itemsByKey = Map.groupBy(items, ({ key }) => key);
  const records = recordsFor(settings, itemsByKey).sort((a, b) => a.at - b.at);
  if (records.length === 0) return [];
  const holder = holderOf(settings);
  const latest = new Map<string, Unposted>();
  for (const record of records) {
    const { key, path } = record;
    const isOwn = record.holder === holder;
    // Another token may be this agent's own, from before a rotation.
    if (!isOwn && (record.url !== settings.url || record.lapsed === "closed")) continue;
    const ofKey = itemsByKey.get(key) ?? [];
    const outdated = ofKey.filter((item) => isOutdatedBy(record, item, holder));
    const isListed = isOwn && !ofKey.some(({ session }) => session === record.session) && isStillNews(record);
    for (const earlier of isListed ? [undefined, ...outdated] : outdated) {
      const { session } = earlier ?? record;
      const why = isOwn
        ? whyUnposted(record)
        : `${record.idempotencyKey ? "spooled" : "taken"} under another token`;
      latest.set(subjectOf({ key, session }), { key, session, path, why, earlier });
    }
  }
  return [...latest.values()];
}

function isOutdatedBy(record: Spooled, { session, postedAt, status, eventId }: Item, holder: string) {
  if (record.at <= Date.parse(postedAt) || record.freed?.includes(askerOf({ holder, session }))) return false;
  // A checkout has written the file again, but its question is still being asked.
  if (status === "open" && eventId === eventIdOf(record.digest)) return false;
  if (session === record.session && !record.isPosted) return true;
  return record.isFound && (record.namesNoSession || session === record.session) && worksBeside(record.path);
}

function worksBeside(path: string) {
  const folder = dirname(path);
  return isInside(repositoryAround(folder) ?? dirname(folder), join(process.cwd(), sep));
}

/** For a record that guards no item, and would otherwise be listed for months. */
const isStillNews = ({ isPosted, lapsed, at, path }: Spooled) =>
  !isPosted && (!lapsed || Date.now() - at < NEWS_MS) && fs.existsSync(path);

function whyUnposted({ lapsed, why, path }: Spooled) {
  if (lapsed === "closed") return describeOutcome({ path, outcome: "closed" });
  if (why) return why;
  const isPending = !lapsed && fs.existsSync(path);
  return isPending ? describeOutcome({ path, outcome: "pending" }) : "its file was marked or removed";
}

/** Leaves out each item that is an earlier question than its key's latest. */
export function withoutOutdated(settings: ClientSettings, items: Item[]) {
  const unposted = findUnposted(settings, items).filter(({ earlier }) => earlier);
  const outdated = new Set(unposted.map(({ earlier }) => earlier));
  return { items: items.filter((item) => !outdated.has(item)), unposted };
}

export const describeUnposted = ({ key, path, why }: Unposted) =>
  `The latest post under the key ${key} has no answer here. ${path}: ${why}`;
