import { basename, dirname, join, sep } from "node:path";
import { MAX } from "../wire/bounds.ts";
import { randomId } from "./api.ts";
import { FileFault, UnreadableFile } from "./errors.ts";

// Importing node:fs as a module would also load its streams and promises, at every start.
export const fs = process.getBuiltinModule("node:fs");

export const SPOOL_FOLDER = "askwire-inbox";
export const INBOX_FOLDERS = [SPOOL_FOLDER, "state-hub-inbox"];

/** What a file's `status` becomes once nothing more is to be done with it. */
export const MARKS = ["ingested", "expired", "closed", "superseded"] as const;
export type Mark = (typeof MARKS)[number];

export const sha256 = (text: string) =>
  process.getBuiltinModule("node:crypto").createHash("sha256").update(text).digest("hex");

export const writtenAt = (path: string) =>
  fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();

export const eventIdOf = (digest: string) => `file-${digest}`;

export const isInside = (folder: string, path: string) => path.startsWith(join(folder, sep));

/** The nearest folder with a `.git`, from this one up. */
export function repositoryAround(folder: string): string | undefined {
  if (fs.existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryAround(dirname(folder));
}

/** Where a path really is. A cloned repository can hold a link to anywhere. */
export function resolveWithin(folder: string, name: string) {
  const real = fs.realpathSync.native(join(folder, name));
  if (!isInside(folder, real))
    throw new FileFault("is a link that leads out of its folder, so it is not followed");
  return real;
}

export const yamlEntriesIn = (folder: string) =>
  fs.readdirSync(folder, { withFileTypes: true }).filter(({ name }) => /^[^.].*\.ya?ml$/i.test(name));

// A byte order mark is kept, so that a marked file keeps it too.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Whoever reads may stop once past the limit. */
export function decodeText(bytes: Buffer) {
  if (bytes.length > MAX.bodyBytes)
    throw new UnreadableFile(`is over the limit of ${MAX.bodyBytes} bytes`, bytes);
  try {
    return utf8.decode(bytes);
  } catch {
    throw new UnreadableFile("is not UTF-8 text; save it as UTF-8", bytes);
  }
}

const readBuffer = Buffer.allocUnsafeSlow(MAX.bodyBytes + 1);

/** Stops at the limit, so it may be given a pipe that never ends. */
export function readUpToLimit(path: string) {
  const file = fs.openSync(path, "r");
  try {
    for (let size = 0; ;) {
      const added = fs.readSync(file, readBuffer, size, readBuffer.length - size, null);
      size += added;
      if (added === 0 || size > MAX.bodyBytes) return decodeText(readBuffer.subarray(0, size));
    }
  } finally {
    fs.closeSync(file);
  }
}

export function readText(path: string) {
  if (!fs.lstatSync(path).isFile()) throw new FileFault("is not an ordinary file");
  return readUpToLimit(path);
}

/** For a file whose status and key matter even if the rest cannot be read. */
export function legibleText(path: string, read: (path: string) => string) {
  try {
    return { text: read(path) };
  } catch (fault) {
    if (fault instanceof UnreadableFile) return { text: fault.ascii, fault };
    throw fault;
  }
}

const STATUS_LINE = /^\uFEFF?status *:.*/gm;
const MARKED = new RegExp(`: +["']?(${MARKS.join("|")})["']?\\s*(#|$)`, "iy");

/** Tells nearly every finished file without parsing it, which keeps a long history from slowing each start. */
export function markIn(text: string) {
  const [line = "", another] = text.match(STATUS_LINE) ?? [];
  MARKED.lastIndex = line.indexOf(":");
  return another ? undefined : (MARKED.exec(line)?.[1]?.toLowerCase() as Mark | undefined);
}

/** A reader finds the whole of the old file or the whole of the new one. */
export function writeAtomically(
  path: string,
  text: string,
  { mode, flush }: { mode?: number; flush: boolean },
) {
  const draft = join(dirname(path), `.${basename(path).slice(0, 40)}.${randomId()}.tmp`);
  try {
    fs.writeFileSync(draft, text, { flag: "wx", mode, flush });
    // The umask has had its say in the mode above.
    if (mode !== undefined) fs.chmodSync(draft, mode);
    fs.renameSync(draft, path);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}
