import { join } from "node:path";
import { stringify } from "yaml";
import { screenPost } from "../secrets/screen.ts";
import { DEFAULT_SESSION } from "../wire/bounds.ts";
import { type Post, post as postSchema } from "../wire/post.ts";
import { parseRequest } from "../wire/problem.ts";
import { Refusal } from "../wire/refusals.ts";
import { FileFault, refusedHere } from "./errors.ts";
import { fs, repositoryAround, resolveWithin, SPOOL_FOLDER, writeAtomically } from "./files.ts";
import { digestOfItem, spoolSuffixOf, withDeadline } from "./offline-file.ts";
import type { ClientSettings } from "./settings.ts";
import { holderOf, rememberSpooled } from "./trust.ts";

let lastRecorded = 0;

/** Checks and masks a post as the server would, since the file is meant to be committed, and writes it. */
export function writeSpoolFile(
  settings: ClientSettings,
  given: Post,
  attempt: { idempotencyKey: string; at: number },
) {
  const parsed = parseRequest(postSchema, JSON.parse(JSON.stringify(given)));
  const screened = parsed instanceof Refusal ? parsed : screenPost(parsed);
  if (screened instanceof Refusal) throw refusedHere(screened);

  // Files are drained in the order of this time, so no two of one process share it.
  lastRecorded = Math.max(lastRecorded + 1, Date.now());
  const recordedAt = new Date(lastRecorded).toISOString();
  const { key, session = DEFAULT_SESSION } = screened.post;
  // Always named, or it would go to the session of whoever drains it.
  const fields = { status: "pending", recordedAt, ...withDeadline(screened.post, attempt.at), session };
  const name = `${recordedAt.slice(0, 10)}-${key.replace(/[._]/g, "-")}${spoolSuffixOf(fields)}`;
  const path = join(makeSpoolFolder(settings), name);

  rememberSpooled(settings, {
    path,
    digest: digestOfItem(fields, path),
    key,
    session,
    holder: holderOf(settings),
    url: settings.url,
    ...attempt,
  });
  writeAtomically(path, stringify(fields, { lineWidth: 0, aliasDuplicateObjects: false }), { flush: true });
  return { path, masked: screened.masked };
}

function makeSpoolFolder({ spoolDir }: ClientSettings) {
  const root = repositoryAround(process.cwd()) ?? process.cwd();
  const folder = spoolDir ?? join(root, SPOOL_FOLDER);
  try {
    fs.mkdirSync(folder, { recursive: true });
    return spoolDir
      ? fs.realpathSync.native(folder)
      : resolveWithin(fs.realpathSync.native(root), SPOOL_FOLDER);
  } catch (cause) {
    const why = cause instanceof FileFault ? `${folder} ${cause.message}` : (cause as Error).message;
    throw new Error(
      `The server is out of reach, and the post could not be kept: ${why}. Set ASKWIRE_SPOOL_DIR.`,
      { cause },
    );
  }
}
