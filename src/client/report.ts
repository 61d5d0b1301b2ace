import { FileFault } from "./errors.ts";

export interface FileResult {
  path: string;
  /** A `refused` or `pending` file is left as it was. */
  outcome:
    | "posted"
    | "already-posted"
    | "would-post"
    | "expired"
    | "closed"
    | "superseded"
    | "pending"
    | "refused";
  detail?: string;
  line?: number;
  itemId?: string;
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
});

const WORDS: Record<FileResult["outcome"], string> = {
  posted: "posted",
  "already-posted": "was posted before",
  "would-post": "would be posted",
  expired: "not shown, since it has expired",
  closed: "not shown, since it was closed",
  superseded: "not shown, since its key has a newer post",
  pending: "still pending",
  refused: "refused",
};

/** One line, which starts as a compiler's does. */
export const describeResult = ({ path, line, outcome, itemId, detail }: FileResult) =>
  `${path}${line ? `:${line}` : ""}: ${WORDS[outcome]}${itemId ? ` as ${itemId}` : ""}${detail ? `: ${detail}` : ""}`;
