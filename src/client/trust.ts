import { dirname, join } from "node:path";
import { DEFAULT_SESSION } from "../wire/bounds.ts";
import { fs, sha256, writeAtomically, writtenAt } from "./files.ts";
import type { ClientSettings } from "./settings.ts";

// What a drain may post unasked. It is kept in the data folder, where no clone or pull can write.
// Each record is a file of its own, so that processes need no lock.

/** A token is good at one server only, so it stands for both, whatever address that server has today. */
export const holderOf = ({ token }: ClientSettings) => sha256(token).slice(0, 32);

export interface Spooled {
  path: string;
  /** Of its name, and its content without its status. A file that no longer has it is not the one that was spooled. */
  digest: string;
  holder: string;
  url: string;
  key: string;
  session: string;
  /** Whoever took the file merely came across it, so anyone who works in its repository may have written it. */
  isFound?: boolean;
  /** `session` is then that of whoever took the file. */
  namesNoSession?: boolean;
  /** The record is then kept only for the others who may have written the file. */
  isPosted?: boolean;
  /** The askers whose item is known to be no earlier than this file. */
  freed?: string[];
  /** That of the attempt that failed, which may have arrived all the same. */
  idempotencyKey?: string;
  at: number;
  /** No drain posts it on this record's word. Kept so that an older answer under its key is not taken for its own. */
  lapsed?: "closed" | "otherwise";
  /** What kept it from the server, when that was last tried. */
  why?: string;
  /** For a file that does not parse, whose `digest` is of its path. */
  textDigest?: string;
}

function readRecords<Kept>(folder: string, isWanted = (_name: string) => true): Kept[] {
  if (!fs.existsSync(folder)) return [];
  return fs.readdirSync(folder).flatMap((name) => {
    try {
      return name.endsWith(".json") && isWanted(name)
        ? [JSON.parse(fs.readFileSync(join(folder, name), "utf8")) as Kept]
        : [];
    } catch (error) {
      // Another drain has just finished with it.
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
      throw new Error(`${join(folder, name)} cannot be read: ${(error as Error).message}`, { cause: error });
    }
  });
}

function writeRecord(path: string, record: object) {
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeAtomically(path, JSON.stringify(record), { mode: 0o600, flush: true });
}

const spooledFolder = (settings: ClientSettings) => join(settings.dataDir, "spooled");
/** Apart, and named by key, since every start reads the spooled ones and these may be many. */
const postedFolder = (settings: ClientSettings) => join(settings.dataDir, "posted");
const spooledRecord = (settings: ClientSettings, { digest, key, isPosted }: Spooled) =>
  isPosted
    ? join(postedFolder(settings), `${digest}-${key}.json`)
    : join(spooledFolder(settings), `${digest}.json`);

export const spooledHere = (settings: ClientSettings) => readRecords<Spooled>(spooledFolder(settings));

export const askerOf = ({ holder, session }: Pick<Spooled, "holder" | "session">) => `${holder} ${session}`;

/** The records of posted files under these keys, and all the others. */
export function recordsFor(settings: ClientSettings, keys: { has(key: string): boolean }) {
  const isWanted = (name: string) => keys.has(name.slice(name.indexOf("-") + 1, -".json".length));
  return [...spooledHere(settings), ...readRecords<Spooled>(postedFolder(settings), isWanted)];
}

const KEEP_POSTED_MS = 7 * 86_400_000;

export function forgetOldPosted(settings: ClientSettings) {
  const folder = postedFolder(settings);
  for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : []) {
    const path = join(folder, name);
    if (Date.now() - writtenAt(path) > KEEP_POSTED_MS) fs.rmSync(path, { force: true });
  }
}

/** What this token has spooled under a key. */
export const spooledUnder = (
  settings: ClientSettings,
  { key, session = DEFAULT_SESSION }: { key: string; session?: string },
) =>
  spooledHere(settings).filter(
    (each) => each.key === key && each.session === session && each.holder === holderOf(settings),
  );

export const rememberSpooled = (settings: ClientSettings, spooled: Spooled) =>
  writeRecord(spooledRecord(settings, spooled), spooled);

export const forgetSpooled = (settings: ClientSettings, spooled: Spooled) =>
  fs.rmSync(spooledRecord(settings, spooled), { force: true });

const repositoriesFolder = (settings: ClientSettings) =>
  join(settings.dataDir, "repositories", holderOf(settings));
const repositoryRecord = (settings: ClientSettings, root: string) =>
  join(repositoriesFolder(settings), `${sha256(root)}.json`);

/** A clone cannot bring this along, so another repository that is later cloned to the same path lacks it. */
function sealOf(root: string) {
  const git = join(root, ".git");
  return fs.statSync(git, { throwIfNoEntry: false })?.isDirectory()
    ? join(git, "askwire-registered")
    : undefined;
}

export function register(settings: ClientSettings, root: string) {
  const seal = sealOf(root);
  if (seal && !fs.existsSync(seal)) writeAtomically(seal, "", { flush: false });
  const record = repositoryRecord(settings, root);
  if (!fs.existsSync(record)) writeRecord(record, { root });
}

/** False where it was not registered. */
export function unregister(settings: ClientSettings, root: string) {
  const record = repositoryRecord(settings, root);
  const was = fs.existsSync(record);
  fs.rmSync(record, { force: true });
  return was;
}

/** Those that are there now. `replaced` ones are another clone than the one that was registered. */
export const registeredRepositories = (settings: ClientSettings) =>
  readRecords<{ root: string }>(repositoriesFolder(settings))
    .filter(({ root }) => fs.existsSync(root))
    .map(({ root }) => ({ root, replaced: !fs.existsSync(sealOf(root) ?? root) }));
