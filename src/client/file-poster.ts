import { DEFAULT_SESSION } from "../wire/bounds.ts";
import type { Item } from "../wire/item.ts";
import { type Api, type CallOptions, isFreshNoticeKey } from "./api.ts";
import { AskwireError, isRefused, Unreachable } from "./errors.ts";
import { isUnchanged, markFile, type OfflineFile } from "./offline-file.ts";
import { type FileResult, refusedFile } from "./report.ts";
import { pause } from "./retry.ts";
import type { ClientSettings } from "./settings.ts";
import type { Spooled } from "./trust.ts";
import { recordResult } from "./unposted.ts";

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
  expired: "expired",
  closed: "closed",
  superseded: "superseded",
} as const;

type Settled = Pick<FileResult, "itemId"> & { outcome: keyof typeof MARK_OF };

export const subjectOf = ({ post }: OfflineFile) => `${post.key} ${post.session ?? DEFAULT_SESSION}`;
const isAsk = ({ post }: OfflineFile) => post.response.type !== "none";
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
  readonly #api: Api;
  readonly #settings: ClientSettings;
  readonly #options: PosterOptions;
  readonly #newest: Map<string, OfflineFile>;
  readonly #spooled: Map<string, Spooled>;

  constructor(
    api: Api,
    settings: ClientSettings,
    run: { files: OfflineFile[]; spooled: Spooled[] },
    options: PosterOptions,
  ) {
    this.#api = api;
    this.#settings = settings;
    this.#options = options;
    this.#newest = new Map(run.files.map((file) => [subjectOf(file), file]));
    this.#spooled = new Map(run.spooled.map((record) => [record.digest, record]));
  }

  /** Undefined for a file that was closed, edited or drained while those before it were posted. */
  async post(file: OfflineFile): Promise<FileResult | undefined> {
    const result = await this.#attempt(file);
    if (result && !this.#options.dryRun)
      recordResult(this.#settings, file, result, this.#spooled.get(file.digest));
    return result;
  }

  async #attempt(file: OfflineFile): Promise<FileResult | undefined> {
    const { path } = file;
    if (this.stopped) return { path, outcome: "pending" };
    try {
      if (!isUnchanged(file)) return undefined;
      const lapsed = this.#lapsed(file);
      if (this.#options.dryRun) return { path, outcome: lapsed ?? "would-post" };
      return mark(file, lapsed ? { outcome: lapsed } : await this.#send(file));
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
    return hasExpired(this.#newest.get(subjectOf(file)) ?? file) ? "superseded" : undefined;
  }

  async #send(file: OfflineFile): Promise<Settled> {
    const { signal, retrySeconds, paced } = this.#options;
    const call = { signal, retrySeconds, onRetry: () => (this.isSlowed = true) };
    const idempotencyKey = this.#spooled.get(file.digest)?.idempotencyKey;
    while (!hasExpired(file)) {
      let item: Item | undefined;
      try {
        item = await itemUnderKeyOf(this.#api, file, call);
        const overtaken = item && overtakenBy(item, file);
        if (overtaken) return { outcome: overtaken };
        return {
          outcome: "posted",
          itemId: (await this.#api.post(file.post, { ...call, idempotencyKey })).id,
        };
      } catch (error) {
        const isOwnAsk = idempotencyKey !== undefined && isAsk(file);
        if (isRefused(error, "already_posted") && isOwnAsk && item?.eventId !== file.post.eventId)
          return { outcome: "posted-by-another" };
        // A conflict is the attempt from before spooling: it had arrived, and had no masks or event id.
        if (isRefused(error, "already_posted", "idempotency_conflict")) return { outcome: "already-posted" };
        // Left pending, it could be taken on a later day, and would then replace the newer post.
        const hasNewer = this.#newest.get(subjectOf(file)) !== file;
        if (hasNewer && error instanceof AskwireError && !stopsAll(error)) return { outcome: "superseded" };
        if (!paced || !isRefused(error, "rate_limited")) throw error;
        call.onRetry();
        await pause((error.retryAfterSeconds ?? 1) * 1000, signal);
      }
    }
    return { outcome: "expired" };
  }
}

/** Not asked where it could decide nothing: for a file without a time, or a notice under a key of its own. */
async function itemUnderKeyOf(api: Api, file: OfflineFile, call: CallOptions) {
  const { key, session } = file.post;
  if (file.recordedAt === undefined || (!isAsk(file) && isFreshNoticeKey(key))) return undefined;
  return (await api.items({ key, session }, call)).items[0];
}

/** The agent may have closed the item, or posted anew, by a route that knows nothing of this file. */
function overtakenBy(item: Item, { post, recordedAt = Infinity }: OfflineFile) {
  if (item.eventId === post.eventId) return undefined;
  if (item.status === "closed" && Date.parse(item.updatedAt) > recordedAt) return "closed";
  // One with an event id came from a file, and so was posted later than it was asked.
  return !item.eventId && Date.parse(item.postedAt) > recordedAt ? "superseded" : undefined;
}

function mark(file: OfflineFile, settled: Settled): FileResult {
  try {
    const marked = markFile(file, MARK_OF[settled.outcome]);
    return { path: file.path, ...settled, marked };
  } catch (error) {
    return { path: file.path, ...settled, detail: `it could not be marked: ${(error as Error).message}` };
  }
}
