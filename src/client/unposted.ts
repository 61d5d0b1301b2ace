import { DEFAULT_SESSION } from "../wire/bounds.ts";
import type { Item } from "../wire/item.ts";
import { fs, looksMarked, readText } from "./files.ts";
import type { OfflineFile } from "./offline-file.ts";
import { describeOutcome, type FileResult } from "./report.ts";
import type { ClientSettings } from "./settings.ts";
import { forgetSpooled, holderOf, rememberSpooled, type Spooled, spooledHere } from "./trust.ts";

/** The latest post under a key, which the server does not have. */
export interface Unposted {
  key: string;
  path: string;
  why: string;
}

/** Notes what kept a file from the server. `kept` is its record so far: one that was spooled here has one. */
export function recordResult(
  settings: ClientSettings,
  file: OfflineFile,
  result: FileResult,
  kept?: Spooled,
) {
  const { outcome } = result;
  const why = describeOutcome(result);
  if (kept) {
    if (outcome === "posted") forgetSpooled(settings, kept);
    else if (outcome !== "pending" && why !== kept.why)
      rememberSpooled(settings, { lapsed: outcome === "refused" ? undefined : "otherwise", ...kept, why });
  } else if (file.post.response.type !== "none" && ["pending", "refused", "expired"].includes(outcome)) {
    const { path, digest, post, recordedAt: at = Date.now() } = file;
    const { key, session = DEFAULT_SESSION } = post;
    const from = { holder: holderOf(settings), url: settings.url };
    // Lapsed from the start, so that it gives no drain the right to post the file.
    rememberSpooled(settings, { path, digest, key, session, ...from, at, lapsed: "otherwise", why });
  }
}

/**
 * The session's keys whose latest post got no further than a file. What the server has under such a key is an
 * earlier question, and today's deploy must not inherit yesterday's approval. `items` are what it has.
 */
export function unpostedIn(settings: ClientSettings, session: string, items: Item[]): Unposted[] {
  const holder = holderOf(settings);
  const postedAt = new Map(items.map(({ key, postedAt: time }) => [key, Date.parse(time)]));
  const isLatest = (record: Spooled) => {
    const posted = postedAt.get(record.key);
    const isLater = posted !== undefined && record.at > posted;
    // Another token may be this agent's own, from before a rotation.
    if (record.holder !== holder) return record.url === settings.url && isLater;
    return posted === undefined || isLater || isPending(record);
  };
  const whyOf = (record: Spooled) => {
    if (record.holder !== holder) return "spooled under another token";
    if (record.lapsed === "closed") return "not shown, since it was closed";
    return record.why ?? (isPending(record) ? "still pending" : "its file was marked or removed");
  };
  const records = spooledHere(settings).filter((each) => each.session === session && isLatest(each));
  const latest = new Map(records.sort((a, b) => a.at - b.at).map((record) => [record.key, record]));
  return [...latest.values()].map((record) => ({ key: record.key, path: record.path, why: whyOf(record) }));
}

function isPending({ path }: Spooled) {
  try {
    return !looksMarked(readText(path));
  } catch {
    return fs.existsSync(path);
  }
}

export const describeUnposted = ({ key, path, why }: Unposted) =>
  `The latest post under the key ${key} has no answer here. ${path}: ${why}`;
