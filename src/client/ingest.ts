import { basename, dirname, resolve } from "node:path";
import type { Api } from "./api.ts";
import { FileFault } from "./errors.ts";
import {
  fs,
  INBOX_FOLDERS,
  legibleText,
  markIn,
  readText,
  repositoryAround,
  resolveWithin,
} from "./files.ts";
import { Gathering } from "./gather.ts";
import type { PostingOptions } from "./post-files.ts";
import { type FileResult, refusedFile, type Report } from "./report.ts";
import type { ClientSettings } from "./settings.ts";
import { register } from "./trust.ts";

const real = (path: string) => fs.realpathSync.native(path);

/**
 * Posts the pending files of each path: a repository, which is also registered for later drains, or one inbox folder
 * or file. With no path, it takes what a drain would. A rate limit paces it.
 * `withSpool` adds what this token has spooled, wherever that is.
 */
export async function ingest(
  api: Api,
  settings: ClientSettings,
  paths: string[],
  { withSpool, ...options }: PostingOptions & { withSpool?: boolean } = {},
) {
  const gathered = new Gathering(settings);
  const registered: string[] = [];
  if (paths.length === 0) gathered.addTrusted();
  for (const path of paths.map((each) => resolve(each))) {
    try {
      if (!fs.existsSync(path)) throw new FileFault("there is no such file or folder");
      if (!fs.statSync(path).isDirectory())
        gathered.addFile(inboxFolder(settings, dirname(path)), basename(path), { isNamed: true });
      else if (isInboxFolder(settings, path)) gathered.addFolder(inboxFolder(settings, path));
      else {
        const root = repositoryAt(path);
        gathered.addRepository(root);
        if (options.dryRun) continue;
        register(settings, root);
        registered.push(root);
      }
    } catch (error) {
      gathered.results.push(refusedFile(path, error));
    }
  }
  if (paths.length > 0 && withSpool) gathered.addSpooled();
  const { postFiles } = await import("./post-files.ts");
  const report: Report = await postFiles(api, settings, gathered, { paced: true, ...options });
  return { ...report, registered };
}

/** Posts one file of an inbox folder, and registers nothing. Throws where the server cannot be asked. */
export async function ingestFile(
  api: Api,
  settings: ClientSettings,
  given: string,
  options?: PostingOptions,
): Promise<FileResult> {
  const path = resolve(given);
  if (fs.existsSync(path) && fs.statSync(path).isDirectory())
    return refusedFile(path, new FileFault("is a folder, not a file"));
  const { files, stopped } = await ingest(api, settings, [path], { paced: false, ...options });
  if (stopped) throw stopped;
  if (files[0]) return files[0];
  const mark = markIn(legibleText(real(path), readText).text) ?? "ingested";
  return {
    path,
    outcome: mark === "ingested" ? "already-posted" : mark,
    detail: "its status is no longer pending",
  };
}

/** A folder with an inbox folder of its own counts as a repository, as one package of many does. */
export function repositoryAt(path: string) {
  const folder = real(path);
  const hasInbox = INBOX_FOLDERS.some((name) => fs.existsSync(resolve(folder, name)));
  return hasInbox ? folder : (repositoryAround(folder) ?? folder);
}

const isSpoolDir = ({ spoolDir }: ClientSettings, folder: string) =>
  spoolDir !== undefined && resolve(spoolDir) === folder;

const isInboxFolder = (settings: ClientSettings, folder: string) =>
  isSpoolDir(settings, folder) || INBOX_FOLDERS.includes(basename(folder));

function inboxFolder(settings: ClientSettings, folder: string) {
  if (!isInboxFolder(settings, folder))
    throw new FileFault(`is not in a folder named ${INBOX_FOLDERS.join(" or ")}`);
  return isSpoolDir(settings, folder) ? real(folder) : resolveWithin(real(dirname(folder)), basename(folder));
}
