import { DEFAULT_SESSION } from "../wire/bounds.ts";
import type { Api, CallOptions } from "./api.ts";
import { AskwireError, isRefused, Unreachable } from "./errors.ts";
import { isUnchanged, markFile, type OfflineFile } from "./offline-file.ts";
import { type FileResult, refusedFile } from "./report.ts";
import { pause } from "./retry.ts";
import type { ClientSettings } from "./settings.ts";
import { forgetSpooled, rememberSpooled, type Spooled } from "./trust.ts";

export interface PosterOptions extends Pick<CallOptions, "signal" | "retrySeconds"> {
  /** Reads and checks the files, and neither sends nor writes anything. */
  dryRun?: boolean;
  /** Waits out a rate limit, however long, rather than leaving the rest pending. */
  paced?: boolean;
}

type Settled = Pick<FileResult, "itemId"> & {
  outcome: "posted" | "already-posted" | "expired" | "closed" | "superseded";
};

export const subjectOf = ({ post }: OfflineFile) => `${post.key} ${post.session ?? DEFAULT_SESSION}`;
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
    const { path } = file;
    if (this.stopped) return { path, outcome: "pending" };
    try {
      if (!isUnchanged(file)) return undefined;
      const lapsed = this.#lapsed(file);
      if (this.#options.dryRun) return { path, outcome: lapsed ?? "would-post" };
      const result = mark(file, lapsed ? { outcome: lapsed } : await this.#send(file));
      const record = this.#spooled.get(file.digest);
      if (record && result.outcome === "posted") forgetSpooled(this.#settings, record);
      else if (record) rememberSpooled(this.#settings, { lapsed: "otherwise", ...record });
      return result;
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
      try {
        const overtaken = await overtakenBy(this.#api, file, call);
        if (overtaken) return { outcome: overtaken };
        return {
          outcome: "posted",
          itemId: (await this.#api.post(file.post, { ...call, idempotencyKey })).id,
        };
      } catch (error) {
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
