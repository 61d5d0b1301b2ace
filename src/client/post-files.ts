import { DEFAULT_SESSION } from "../wire/bounds.ts";
import type { Api, CallOptions } from "./api.ts";
import { AskwireError, FileFault, isRefused, Unreachable } from "./errors.ts";
import { type Gathering, leftPending } from "./gather.ts";
import { isUnchanged, markFile, type OfflineFile, parseOfflineFile } from "./offline-file.ts";
import { pause } from "./retry.ts";
import { type FileResult, refusedFile, type Report } from "./report.ts";
import type { ClientSettings } from "./settings.ts";
import { forgetSpooled, rememberSpooled } from "./trust.ts";

export interface PostingOptions extends Pick<CallOptions, "signal" | "retrySeconds"> {
  /** Reads and checks the files, and neither sends nor writes anything. */
  dryRun?: boolean;
  /** Waits out a rate limit, however long, rather than leaving the rest pending. */
  paced?: boolean;
  onResult?: (result: FileResult) => void;
}

type Settled = Pick<FileResult, "itemId"> & {
  outcome: "posted" | "already-posted" | "expired" | "closed" | "superseded";
};

const byName = new Intl.Collator("en", { numeric: true }).compare;
const subjectOf = ({ post }: OfflineFile) => `${post.key} ${post.session ?? DEFAULT_SESSION}`;
const hasExpired = ({ post }: OfflineFile) =>
  post.expiresAt !== undefined && Date.parse(post.expiresAt) <= Date.now();

/** What would befall every other file too. */
const stopsAll = (error: unknown) =>
  error instanceof Unreachable ||
  (error instanceof AskwireError && (error.code === "not_askwire" || [401, 403, 429].includes(error.status)));

/**
 * Posts files one by one, oldest first. Two drains at once need no lock: the inbox takes each event id once, and
 * neither goes on to a file before the one ahead of it has arrived.
 */
export async function postFiles(
  api: Api,
  settings: ClientSettings,
  gathered: Gathering,
  options: PostingOptions,
) {
  const report: Report = { files: [] };
  const tell = (result: FileResult) => {
    report.files.push(result);
    options.onResult?.(result);
  };
  gathered.results.forEach(tell);
  const files = readPending(settings, gathered, tell, options.dryRun);
  const newest = new Map(files.map((file) => [subjectOf(file), file]));
  const spooled = new Map(gathered.spooled.map((record) => [record.digest, record]));

  async function settle(file: OfflineFile): Promise<Settled | undefined> {
    if (hasExpired(file)) return { outcome: "expired" };
    // It was closed while its file was away, on another branch for instance.
    if (spooled.get(file.digest)?.lapsed === "closed") return { outcome: "closed" };
    const latest = newest.get(subjectOf(file)) ?? file;
    if (hasExpired(latest)) return { outcome: "superseded" };
    if (options.dryRun) return undefined;
    try {
      return await send(api, file, spooled.get(file.digest)?.idempotencyKey, options);
    } catch (error) {
      // Left pending, it could be taken on a later day, and would then replace the newer post.
      if (latest !== file && error instanceof AskwireError && !stopsAll(error))
        return { outcome: "superseded" };
      throw error;
    }
  }

  for (const file of files) {
    const { path } = file;
    try {
      if (report.stopped) {
        report.files.push({ path, outcome: "pending" });
        continue;
      }
      // It may have been closed, edited or drained while those before it were posted.
      if (!isUnchanged(file)) continue;
      const record = spooled.get(file.digest);
      const settled = await settle(file);
      if (!settled || options.dryRun) {
        tell({ path, outcome: "would-post", ...settled });
        continue;
      }
      const result = mark(file, settled);
      if (record && settled.outcome === "posted") forgetSpooled(settings, record);
      else if (record) rememberSpooled(settings, { lapsed: "otherwise", ...record });
      tell(result);
    } catch (error) {
      if (stopsAll(error) || options.signal?.aborted) {
        report.stopped = error as Error;
        report.files.push({ path, outcome: "pending" });
      } else {
        const line = error instanceof AskwireError ? file.lineOf(error.errors?.[0]?.path) : undefined;
        tell({ ...refusedFile(path, error), line });
      }
    }
  }
  return report;
}

function readPending(
  settings: ClientSettings,
  gathered: Gathering,
  tell: (result: FileResult) => void,
  dryRun = false,
) {
  const files: OfflineFile[] = [];
  for (const [path, { text, onlyIf }] of gathered.files) {
    try {
      const file = parseOfflineFile(path, text);
      if (!file) {
        if (onlyIf && !dryRun) rememberSpooled(settings, { ...onlyIf, lapsed: "otherwise" });
      } else if (!onlyIf || onlyIf.digest === file.digest) files.push(file);
      else tell(leftPending(path, "it has changed since this machine spooled it. If you trust it"));
    } catch (error) {
      if (!(error instanceof FileFault)) throw error;
      tell(refusedFile(path, error));
    }
  }
  return files.sort((a, b) => a.time - b.time || byName(a.path, b.path));
}

async function send(
  api: Api,
  file: OfflineFile,
  idempotencyKey: string | undefined,
  options: PostingOptions,
): Promise<Settled> {
  const { signal, retrySeconds, paced } = options;
  const call = { signal, retrySeconds };
  for (;;) {
    try {
      const overtaken = await overtakenBy(api, file, call);
      if (overtaken) return { outcome: overtaken };
      return { outcome: "posted", itemId: (await api.post(file.post, { ...call, idempotencyKey })).id };
    } catch (error) {
      // A conflict is the attempt from before spooling: it had arrived, and had no masks or event id.
      if (isRefused(error, "already_posted", "idempotency_conflict")) return { outcome: "already-posted" };
      if (!paced || !isRefused(error, "rate_limited")) throw error;
      await pause((error.retryAfterSeconds ?? 1) * 1000, signal);
      if (hasExpired(file)) return { outcome: "expired" };
    }
  }
}

/** The agent may have closed an ask, or asked anew, by a route that knows nothing of this file. */
async function overtakenBy(api: Api, { post, recordedAt }: OfflineFile, call: CallOptions) {
  if (recordedAt === undefined || post.response.type === "none") return undefined;
  const [item] = (await api.items({ key: post.key, session: post.session }, call)).items;
  if (!item || item.eventId === post.eventId) return undefined;
  if (item.status === "closed" && Date.parse(item.updatedAt) > recordedAt) return "closed";
  // One with an event id came from a file, and so was posted later than it was asked.
  return !item.eventId && Date.parse(item.postedAt) > recordedAt ? "superseded" : undefined;
}

function mark(file: OfflineFile, settled: Settled): FileResult {
  const { outcome } = settled;
  try {
    const marked = markFile(
      file,
      outcome === "posted" || outcome === "already-posted" ? "ingested" : outcome,
    );
    return { path: file.path, ...settled, marked };
  } catch (error) {
    return { path: file.path, ...settled, detail: `it could not be marked: ${(error as Error).message}` };
  }
}
