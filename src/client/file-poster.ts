import { DEFAULT_SESSION } from "../wire/bounds.ts";
import { type Api, type CallOptions, isFreshNoticeKey } from "./api.ts";
import { AskwireError, isRefused, Unreachable } from "./errors.ts";
import { recordOf, recordResult } from "./file-records.ts";
import { arrivedUnspooled, overtakenBy, whoseEvent } from "./file-verdicts.ts";
import { writtenAt } from "./files.ts";
import { isUnchanged, markFile, type OfflineFile } from "./offline-file.ts";
import { type FileResult, refusedFile } from "./report.ts";
import { pause } from "./retry.ts";
import type { ClientSettings } from "./settings.ts";
import type { Spooled } from "./trust.ts";
import { subjectOf } from "./unposted.ts";

export interface PosterOptions extends Pick<CallOptions, "signal" | "retrySeconds"> {
  /** Reads and checks the files, and neither sends nor writes anything. */
  dryRun?: boolean;
  /** Waits out a rate limit, however long, rather than leaving the rest pending. */
  paced?: boolean;
}

const MARK_OF = {
  posted: "ingested",
  "already-posted": "ingested",
  "posted-by-another": "ingested",
  "posted-earlier": "ingested",
  expired: "expired",
  closed: "closed",
  superseded: "superseded",
} as const;

type Settled = Pick<FileResult, "itemId" | "revision"> & { outcome: keyof typeof MARK_OF };

export const isAsk = ({ post }: OfflineFile) => post.response.type !== "none";
const hasExpired = ({ post }: OfflineFile) =>
  post.expiresAt !== undefined && Date.parse(post.expiresAt) <= Date.now();

/** What would befall every other file too. */
const stopsAll = (error: unknown) =>
  error instanceof Unreachable ||
  (error instanceof AskwireError && (error.code === "not_askwire" || [401, 403, 429].includes(error.status)));

/** Takes each file of one run from pending to its end. */
export class FilePoster {
  /** Once set, every further file is left pending. */
  stopped?: Error;
  /** A post had to be tried again, so sending many at once would only add to the trouble. */
  isSlowed = false;
  /** How many asks the inbox has had room for. */
  asksPosted = 0;
  readonly #api: Api;
  readonly #settings: ClientSettings;
  readonly #options: PosterOptions;
  readonly #newest: Map<string, OfflineFile>;
  readonly #spooled: Map<string, Spooled>;
  readonly #named: Set<string>;
  /** When the server took this run's last file under each key. */
  readonly #postedAt = new Map<string, number>();

  constructor(
    api: Api,
    settings: ClientSettings,
    run: { files: OfflineFile[]; spooled: Spooled[]; named: Set<string> },
    options: PosterOptions,
  ) {
    this.#api = api;
    this.#settings = settings;
    this.#options = options;
    this.#named = run.named;
    this.#newest = new Map(run.files.map((file) => [subjectOf(file.post), file]));
    this.#spooled = new Map(run.spooled.map((record) => [record.digest, record]));
  }

  /** Undefined for a file that was closed, edited or drained while those before it were posted. */
  async post(file: OfflineFile): Promise<FileResult | undefined> {
    const { path, digest, post, recordedAt, namesNoSession, isSpooled } = file;
    const kept = this.#spooled.get(digest);
    const askedAt = kept?.idempotencyKey ? kept.at : (recordedAt ?? writtenAt(path));
    // It is later than the files before it, however late those were posted.
    const at = Math.max(askedAt, kept?.at ?? 0, (this.#postedAt.get(subjectOf(post)) ?? 0) + 1);
    const result = await this.#attempt(file, at);
    if (isAsk(file) && result?.outcome === "posted") this.asksPosted++;
    // A teammate's spool brought it, and their agent has asked it.
    const isTheirs = result?.outcome === "posted-by-another" && isSpooled;
    if (result && !this.#options.dryRun && (kept || (isAsk(file) && !isTheirs))) {
      const session = post.session ?? DEFAULT_SESSION;
      const record = kept ? { ...kept, at } : recordOf(this.#settings, post, { path, digest, at });
      const isFound = !isSpooled && !this.#named.has(path);
      recordResult(this.#settings, { ...record, session, isFound, namesNoSession }, result, kept);
    }
    return result;
  }

  async #attempt(file: OfflineFile, askedAt: number): Promise<FileResult | undefined> {
    const { path } = file;
    if (this.stopped) return { path, outcome: "pending" };
    try {
      if (!isUnchanged(file)) return undefined;
      const lapsed = this.#lapsed(file);
      if (this.#options.dryRun) return { path, outcome: lapsed ?? "would-post" };
      return mark(file, lapsed ? { outcome: lapsed } : await this.#send(file, askedAt));
    } catch (error) {
      if (stopsAll(error) || this.#options.signal?.aborted) {
        this.stopped = error as Error;
        return { path, outcome: "pending" };
      }
      const line = error instanceof AskwireError ? file.lineOf(error.errors?.[0]?.path) : undefined;
      return { ...refusedFile(path, error), line };
    }
  }

  #lapsed(file: OfflineFile) {
    if (hasExpired(file)) return "expired";
    // It was closed while its file was away, on another branch for instance.
    if (this.#spooled.get(file.digest)?.lapsed === "closed") return "closed";
    return hasExpired(this.#newest.get(subjectOf(file.post)) ?? file) ? "superseded" : undefined;
  }

  async #send(file: OfflineFile, askedAt: number): Promise<Settled> {
    const { signal, retrySeconds, paced } = this.#options;
    const call = { signal, retrySeconds, onRetry: () => (this.isSlowed = true) };
    while (!hasExpired(file)) {
      try {
        return await this.#sendOnce(file, askedAt, call);
      } catch (error) {
        // Left pending, it could be taken on a later day, and would then replace the newer post.
        const hasNewer = this.#newest.get(subjectOf(file.post)) !== file;
        if (hasNewer && error instanceof AskwireError && !stopsAll(error)) return { outcome: "superseded" };
        if (!paced || !isRefused(error, "rate_limited")) throw error;
        call.onRetry();
        await pause((error.retryAfterSeconds ?? 1) * 1000, signal);
      }
    }
    return { outcome: "expired" };
  }

  async #sendOnce(file: OfflineFile, askedAt: number, call: CallOptions): Promise<Settled> {
    const { post, recordedAt, digest } = file;
    const findItem = async () =>
      (await this.#api.items({ key: post.key, session: post.session }, call)).items[0];
    const mayBeOvertaken = recordedAt !== undefined && !isFreshNoticeKey(post.key);
    const overtaken = mayBeOvertaken && overtakenBy(await findItem(), file);
    if (overtaken) return { outcome: overtaken };
    try {
      const idempotencyKey = this.#spooled.get(digest)?.idempotencyKey;
      const { id, postedRevision, postedAt } = await this.#api.post(post, { ...call, idempotencyKey });
      this.#postedAt.set(subjectOf(post), Date.parse(postedAt));
      return { outcome: "posted", itemId: id, revision: postedRevision };
    } catch (error) {
      if (isRefused(error, "already_posted"))
        return { outcome: isAsk(file) ? whoseEvent(await findItem(), file, askedAt) : "already-posted" };
      if (isRefused(error, "idempotency_conflict") && arrivedUnspooled(await findItem(), file, askedAt))
        return { outcome: "already-posted" };
      throw error;
    }
  }
}

function mark(file: OfflineFile, settled: Settled): FileResult {
  try {
    const marked = markFile(file, MARK_OF[settled.outcome]);
    return { path: file.path, ...settled, marked };
  } catch (error) {
    return { path: file.path, ...settled, detail: `it could not be marked: ${(error as Error).message}` };
  }
}
