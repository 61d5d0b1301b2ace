import { AskwireError, FileFault } from "./errors.ts";

export interface FileResult {
  path: string;
  /** A `refused` or `pending` file is left as it was. */
  outcome:
    | "posted"
    | "already-posted"
    | "posted-by-another"
    | "posted-earlier"
    | "would-post"
    | "expired"
    | "closed"
    | "superseded"
    | "pending"
    | "refused";
  detail?: string;
  line?: number;
  /** The server's, where it refused the file. */
  code?: string;
  itemId?: string;
  revision?: number;
  /** This run changed the file's status. */
  marked?: boolean;
}

export interface Report {
  files: FileResult[];
  /** Why it ended early: an outage, a rate limit, or a token that is refused. */
  stopped?: Error;
}

export const refusedFile = (path: string, error: unknown): FileResult => ({
  path,
  outcome: "refused",
  detail: (error as Error).message,
  line: error instanceof FileFault ? error.line : undefined,
  code: error instanceof AskwireError ? error.code : undefined,
});

/** A later drain may get further, with no file changed. */
export const isUnfinished = ({ files, stopped }: Report) =>
  stopped !== undefined || files.some(({ code }) => code === "too_many_open");

const WORDS: Record<FileResult["outcome"], string> = {
  posted: "posted",
  "already-posted": "was posted before",
  "posted-by-another": "was posted by another agent, which gets its answer; ask again to get one",
  "posted-earlier":
    "was posted before it was last written, and takes no answer; to ask again, give it a new name or a recordedAt",
  "would-post": "would be posted",
  expired: "not shown, since it has expired",
  closed: "not shown, since it was closed",
  superseded: "not shown, since its key has a newer post",
  pending: "still pending",
  refused: "refused",
};

export const describeOutcome = ({ outcome, itemId, detail }: FileResult) =>
  `${WORDS[outcome]}${itemId ? ` as ${itemId}` : ""}${detail ? `: ${detail}` : ""}`;

/** One line, which starts as a compiler's does. */
export const describeResult = (result: FileResult) =>
  `${result.path}${result.line ? `:${result.line}` : ""}: ${describeOutcome(result)}`;
