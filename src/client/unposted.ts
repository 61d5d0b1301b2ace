// Where a key's latest post got no further than a file, the server's item is an earlier question. Today's deploy must
// not inherit yesterday's approval, so each such file has a record, and whoever reads by key checks the records.
import { DEFAULT_SESSION } from "../wire/bounds.ts";
import type { Item } from "../wire/item.ts";
import { fs } from "./files.ts";
import { describeOutcome, type FileResult } from "./report.ts";
import type { ClientSettings } from "./settings.ts";
import { forgetSpooled, holderOf, isUnposted, rememberSpooled, type Spooled, spooledHere } from "./trust.ts";

const NEWS_MS = 86_400_000;

interface Subject {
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

/** For a file that does not say when it was asked. */
export const writtenAt = (path: string) =>
  fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();

/** For a file that this machine did not spool. Lapsed from the start, so that it lets no drain post the file. */
export const recordOf = (
  settings: ClientSettings,
  { key, session = DEFAULT_SESSION }: Subject,
  file: Pick<Spooled, "path" | "digest" | "at">,
): Spooled => ({ ...file, key, session, holder: holderOf(settings), url: settings.url, lapsed: "otherwise" });

/** Brings a file's record up to date with what became of it, or says in the result why it could not. */
export function recordResult(settings: ClientSettings, record: Spooled, result: FileResult, kept?: Spooled) {
  try {
    updateRecord(settings, record, result, kept);
  } catch (error) {
    const trouble = `no record of this could be kept: ${(error as Error).message}`;
    result.detail = result.detail ? `${result.detail}; ${trouble}` : trouble;
  }
}

/** `kept` is the record on disk. */
function updateRecord(settings: ClientSettings, record: Spooled, result: FileResult, kept?: Spooled) {
  const isPosted = result.outcome === "posted" || result.outcome === "already-posted";
  if (isPosted && record.holder === holderOf(settings)) {
    if (!record.isFromAnySession) return kept && forgetSpooled(settings, kept);
    const why = `it names no session, so it was asked in the session ${record.session}`;
    return rememberSpooled(settings, { ...record, lapsed: "posted", why });
  }
  // The token that spooled it may be another agent's, which must learn that the answer is not its own.
  const outcome = isPosted ? "posted-by-another" : result.outcome;
  const isOver = outcome !== "pending" && outcome !== "refused";
  const why =
    outcome === "pending" && kept ? kept.why : describeOutcome({ ...result, outcome, itemId: undefined });
  if (kept?.at !== record.at || kept.why !== why)
    rememberSpooled(settings, { lapsed: isOver ? "otherwise" : undefined, ...record, why });
}

/** The keys, of any session, whose latest post is not among these items. */
export function findUnposted(settings: ClientSettings, items: Item[]): Unposted[] {
  const records = spooledHere(settings).sort((a, b) => a.at - b.at);
  if (records.length === 0) return [];
  const holder = holderOf(settings);
  const itemsBySubject = new Map(items.map((item) => [subjectOf(item), item]));
  const itemsByKey = Map.groupBy(items, ({ key }) => key);
  const latest = new Map<string, Unposted>();
  for (const record of records.flatMap((each) => bySession(each, itemsByKey.get(each.key)))) {
    const { key, session, path } = record;
    const earlier = itemsBySubject.get(subjectOf(record));
    const isOwn = record.holder === holder;
    const isLatest = earlier ? record.at > Date.parse(earlier.postedAt) : isOwn && isStillNews(record);
    // Another token may be this agent's own, from before a rotation.
    const mayBeOwn = isOwn || (record.url === settings.url && record.lapsed !== "closed");
    if (!isLatest || !mayBeOwn) continue;
    const why = isOwn ? whyUnposted(record) : "spooled under another token";
    latest.set(subjectOf(record), { key, session, path, why, earlier });
  }
  return [...latest.values()];
}

/** A record as it stands for each session that may have written its file, and did not get to post it. */
function bySession(record: Spooled, itemsOfKey: Item[] = []) {
  const others = record.isFromAnySession
    ? itemsOfKey.filter(({ session }) => session !== record.session)
    : [];
  return [...[record].filter(isUnposted), ...others.map(({ session }) => ({ ...record, session }))];
}

/** For a record that guards no item, and would otherwise be listed for months. */
const isStillNews = ({ lapsed, at, path }: Spooled) =>
  fs.existsSync(path) && (!lapsed || Date.now() - at < NEWS_MS);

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
