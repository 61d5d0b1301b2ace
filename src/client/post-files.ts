import type { Api } from "./api.ts";
import { FileFault } from "./errors.ts";
import { FilePoster, isAsk, type PosterOptions } from "./file-poster.ts";
import { recordOf, recordResult } from "./file-records.ts";
import { sha256, writtenAt } from "./files.ts";
import { type Gathering, leftPending } from "./gather.ts";
import { type OfflineFile, parseOfflineFile, subjectIn } from "./offline-file.ts";
import { type FileResult, refusedFile, type Report } from "./report.ts";
import type { ClientSettings } from "./settings.ts";
import { forgetOldPosted, forgetSpooled, rememberSpooled, type Spooled } from "./trust.ts";
import { subjectOf } from "./unposted.ts";

export interface PostingOptions extends PosterOptions {
  onResult?: (result: FileResult) => void;
}

/** Past this many files, people read digests rather than cards, and a round trip for each would take minutes. */
const BACKLOG = 100;
const AT_ONCE = 50;

/** Made only when two files tie: it takes 10 ms. */
let collator: Intl.Collator | undefined;
const byName = (a: string, b: string) =>
  (collator ??= new Intl.Collator("en", { numeric: true })).compare(a, b);

/**
 * Posts files oldest first. Two drains at once need no lock: the inbox takes each event id once, and neither goes
 * on to a file before those ahead of it have arrived.
 */
export async function postFiles(
  api: Api,
  settings: ClientSettings,
  gathered: Gathering,
  options: PostingOptions,
): Promise<Report> {
  const results: FileResult[] = [];
  const tell = (result: FileResult) => {
    results.push(result);
    // One that was never tried is explained once, by `stopped`.
    if (result.outcome !== "pending" || result.detail) options.onResult?.(result);
  };
  gathered.results.forEach(tell);
  if (!options.dryRun) forgetOldPosted(settings);
  const files = readPending(settings, gathered, tell, options.dryRun);
  const poster = new FilePoster(
    api,
    settings,
    { files, spooled: gathered.spooled, named: gathered.named },
    options,
  );

  for (let at = 0; at < files.length;) {
    const most = files.length > BACKLOG && !poster.isSlowed ? AT_ONCE : 1;
    // A session has room for only so many asks, which must be the oldest. A drain always keeps their order.
    const groupsAsks = Boolean(options.paced) && poster.asksPosted >= BACKLOG;
    const group = leadingGroup(files.slice(at, at + most), groupsAsks);
    at += group.length;
    for (const result of await Promise.all(group.map((file) => poster.post(file)))) if (result) tell(result);
  }
  return { files: results, stopped: poster.stopped };
}

/** Files under different keys that may arrive in any order. A key's next revision waits its turn. */
function leadingGroup(files: OfflineFile[], groupsAsks: boolean) {
  const subjects = files.map(({ post }) => subjectOf(post));
  const end = files.findIndex(
    (file, at) => (isAsk(file) && !groupsAsks) || subjects.indexOf(subjectOf(file.post)) < at,
  );
  return end < 0 ? files : files.slice(0, Math.max(end, 1));
}

function readPending(
  settings: ClientSettings,
  gathered: Gathering,
  tell: (result: FileResult) => void,
  dryRun = false,
) {
  const files: OfflineFile[] = [];
  const unparsed = new Map(
    gathered.spooled.filter((each) => each.textDigest).map((each) => [each.path, each]),
  );
  for (const [path, { text, onlyIf, fault }] of gathered.files) {
    const kept = unparsed.get(path);
    try {
      if (fault) throw fault;
      const file = parseOfflineFile(path, text, settings.session);
      if (kept && !dryRun) forgetSpooled(settings, kept);
      if (!file) {
        if (onlyIf && !dryRun) rememberSpooled(settings, { ...onlyIf, lapsed: "otherwise" });
      } else if (!onlyIf || onlyIf.digest === file.digest) files.push(file);
      else tell(leftPending(path, "it has changed since this machine spooled it. If you trust it"));
    } catch (error) {
      if (!(error instanceof FileFault)) throw error;
      const result = refusedFile(path, error);
      if (!dryRun) recordUnparsed(settings, { text, isNamed: gathered.named.has(path) }, result, kept);
      tell(result);
    }
  }
  return files.sort((a, b) => a.time - b.time || byName(a.path, b.path));
}

function recordUnparsed(
  settings: ClientSettings,
  { text, isNamed }: { text: string; isNamed: boolean },
  result: FileResult,
  kept?: Spooled,
) {
  const subject = subjectIn(text);
  if (!subject) return;
  const { key, session = settings.session } = subject;
  const { path } = result;
  const textDigest = sha256(text);
  // A checkout writes the same text again, which is no new ask.
  const at = kept?.textDigest === textDigest ? kept.at : writtenAt(path);
  const record = recordOf(settings, { key, session }, { path, digest: sha256(path), at });
  recordResult(
    settings,
    { ...record, textDigest, isFound: !isNamed, namesNoSession: !subject.session },
    result,
    kept,
  );
}
