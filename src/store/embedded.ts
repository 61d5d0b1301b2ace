import fs from "node:fs";
import { join } from "node:path";
import { Duplex } from "node:stream";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { tryLock } from "fs-native-extensions";
import postgres from "postgres";
import { type Database, DRIVER_OPTIONS, SESSION_SETTINGS } from "./database.ts";

// PGlite's fdatasync does nothing, so the log must be synced by the call that we implement.
const SETTINGS = { ...SESSION_SETTINGS, fsync: "on", wal_sync_method: "fsync", max_wal_size: "256MB" };

const START_PARAMS = [
  ...PGlite.defaultStartParams.filter((flag) => flag !== "-F"),
  ...Object.entries(SETTINGS).flatMap(([name, value]) => ["-c", `${name}=${value}`]),
];

export async function openEmbedded(dataDir: string): Promise<Database> {
  fs.mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const lock = lockFolder(dataDir);
  try {
    const folder = join(dataDir, "database");
    if (!fs.existsSync(folder)) await createCluster(folder);
    const pglite = await PGlite.create({ fs: new SyncingFileSystem(folder), startParams: START_PARAMS });
    const sql = postgres({
      ...DRIVER_OPTIONS,
      max: 1,
      max_lifetime: null,
      ssl: false,
      user: "postgres",
      database: "postgres",
      socket: () => socketTo(pglite),
    });
    const close = async () => {
      await sql.end({ timeout: 5 });
      await pglite.close();
      fs.closeSync(lock);
    };
    return { sql, byKeys: sql, embedded: true, close };
  } catch (error) {
    fs.closeSync(lock);
    throw error;
  }
}

/** Two processes in one folder lose rows. The OS drops this lock however its holder ends. */
function lockFolder(dataDir: string) {
  const lock = fs.openSync(join(dataDir, "database.lock"), "a+", 0o600);
  if (tryLock(lock)) return lock;
  fs.closeSync(lock);
  throw new Error(
    `Another Askwire process is using the embedded database in ${dataDir}. ` +
      "Stop it, choose another ASKWIRE_DATA_DIR, or set DATABASE_URL to run several.",
  );
}

/** Built aside, synced and then renamed, so that a crash cannot leave half a cluster. */
async function createCluster(folder: string) {
  const draft = `${folder}.new`;
  fs.rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create({ dataDir: draft })).close();
  for (const entry of fs.readdirSync(draft, { recursive: true, encoding: "utf8" })) {
    syncPath(join(draft, entry));
  }
  fs.renameSync(draft, folder);
  syncPath(join(folder, ".."));
}

function syncPath(path: string) {
  // Windows cannot open a folder, and journals its entries by itself.
  const isFolder = fs.statSync(path).isDirectory();
  if (isFolder && process.platform === "win32") return;
  const fd = fs.openSync(path, isFolder ? "r" : "r+");
  fs.fsyncSync(fd);
  fs.closeSync(fd);
}

interface MountedFileSystem {
  realPath(node: unknown): string;
  stream_ops: { fsync?: (stream: { nfd?: number; node: unknown }) => number };
}

/** Emscripten's Node file system has no fsync, so Postgres's calls to it would succeed and do nothing. */
class SyncingFileSystem extends NodeFS {
  override async init(...given: Parameters<NodeFS["init"]>) {
    const { emscriptenOpts } = await super.init(...given);
    const addFsync = (module: object) => {
      // PGlite's types leave the mounted file system out.
      const { NODEFS } = module as { NODEFS: MountedFileSystem };
      NODEFS.stream_ops.fsync = ({ nfd, node }) => {
        if (nfd === undefined) syncPath(NODEFS.realPath(node));
        else fs.fsyncSync(nfd);
        return 0;
      };
    };
    return { emscriptenOpts: { ...emscriptenOpts, preRun: [...(emscriptenOpts.preRun ?? []), addFsync] } };
  }
}

/** A socket that is no port: only this process can reach the database. PGlite takes only whole messages. */
function socketTo(pglite: PGlite) {
  let pending: Buffer = Buffer.alloc(0);
  const socket: Duplex = new Duplex({
    read() {},
    write(chunk: Buffer, _encoding, done) {
      pending = Buffer.concat([pending, chunk]);
      const whole = wholeMessagesLength(pending);
      const messages = pending.subarray(0, whole);
      pending = pending.subarray(whole);
      if (whole === 0) return done();
      const replies: Buffer[] = [];
      pglite
        .execProtocolRawStream(messages, { onRawData: (data) => replies.push(Buffer.from(data)) })
        .then(() => {
          // Through the event loop, or a chain of queries would starve every socket and timer.
          setImmediate(() => socket.push(Buffer.concat(replies)));
          done();
        }, done);
    },
    final(done) {
      socket.destroy();
      done();
    },
  });
  return socket;
}

function wholeMessagesLength(bytes: Buffer) {
  let end = 0;
  while (end + 5 <= bytes.length) {
    // Only the start-up message has no type byte, and so begins with its length's zero.
    const next = bytes[end] === 0 ? end + bytes.readInt32BE(end) : end + 1 + bytes.readInt32BE(end + 1);
    if (next > bytes.length) break;
    end = next;
  }
  return end;
}
