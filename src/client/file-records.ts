// Notes what became of each offline ask, so that its key's earlier answer is not taken for its own.
import { DEFAULT_SESSION } from "../wire/bounds.ts";
import type { Item } from "../wire/item.ts";
import { describeOutcome, type FileResult } from "./report.ts";
import type { ClientSettings } from "./settings.ts";
import { askerOf, forgetSpooled, holderOf, recordsFor, rememberSpooled, type Spooled } from "./trust.ts";
import type { Subject } from "./unposted.ts";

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
  // Where two have each taken a file for their own, either may have written it.
  const isFound = Boolean(record.isFound || kept?.isFound || (kept && askerOf(kept) !== askerOf(record)));
  if (isPosted && record.holder === holderOf(settings)) {
    const why = `it names no session, so it was asked in the session ${record.session}`;
    if (isFound) rememberSpooled(settings, { ...record, isFound, isPosted, why, freed: [askerOf(record)] });
    return kept && forgetSpooled(settings, kept);
  }
  // The token that spooled it may be another agent's, which must learn that the answer is not its own.
  const outcome = isPosted ? "posted-by-another" : result.outcome;
  const isOver = outcome !== "pending" && outcome !== "refused";
  const why =
    outcome === "pending" && kept ? kept.why : describeOutcome({ ...result, outcome, itemId: undefined });
  const isSameAsk = kept?.at === record.at;
  if (isSameAsk && kept.why === why && Boolean(kept.isFound) === isFound) return;
  const freed = isSameAsk ? kept.freed : undefined;
  // The first to try it stays on record, since it may be reading from outside the repository.
  const { session } = kept?.key === record.key && record.namesNoSession ? kept : record;
  rememberSpooled(settings, {
    lapsed: isOver ? "otherwise" : undefined,
    ...record,
    session,
    isFound,
    why,
    freed,
  });
}

/** After a post has arrived. One that repeats an open ask keeps its old time, and is the key's latest all the same. */
export function freeFromFound(settings: ClientSettings, { key, session, postedAt }: Item) {
  const asker = askerOf({ holder: holderOf(settings), session });
  for (const record of recordsFor(settings, new Set([key]))) {
    const { isFound, at, freed = [] } = record;
    if (isFound && record.key === key && at > Date.parse(postedAt) && !freed.includes(asker))
      rememberSpooled(settings, { ...record, freed: [...freed, asker] });
  }
}
