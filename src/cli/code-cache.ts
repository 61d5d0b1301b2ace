// A command runs most of its code once, so compiling that code is a third of its time. Node's compile cache is made
// before a file runs, and holds none of its functions. The one here is made at exit, and holds all that were called.
const { createHash } = process.getBuiltinModule("node:crypto");
const fs = process.getBuiltinModule("node:fs");
const { enableCompileCache, getCompileCacheDir } = process.getBuiltinModule("node:module");
const { homedir } = process.getBuiltinModule("node:os");
const path = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");

const SEAL_BYTES = 32;

// Never the temporary folder, Node's default, or the working folder: someone else could leave code there for us to run.
const caches = process.env.XDG_CACHE_HOME || path.join(homedir(), ".cache");
if (path.isAbsolute(caches)) enableCompileCache(path.join(caches, "askwire"));

/** One for each version of Node. Undefined where it cannot be made, or NODE_DISABLE_COMPILE_CACHE is set. */
const folder = getCompileCacheDir();
/** Each command calls other functions of the files that they share. */
const command = /^[a-z]{1,10}$/.exec(process.argv[2] ?? "")?.[0] ?? "any";

const loaded = new Map<string, object>();
const toKeep: (() => void)[] = [];
process.on("exit", () => toKeep.forEach(atBest));

/** `require`, for the files of the bundle. They need only each other and Node's own modules. */
export function requireBundled(name: string): object {
  const known = loaded.get(name) ?? process.getBuiltinModule(name);
  if (known) return known;
  const exports = {};
  loaded.set(name, exports);
  const filename = path.join(import.meta.dirname, "bundle", name);
  const script = compile(filename);
  (script.runInThisContext() as (...scope: unknown[]) => void)(exports, requireBundled, filename);
  return exports;
}

function compile(filename: string) {
  const source = fs.readFileSync(filename);
  const code = `(function (exports, require, __filename) {${source.toString()}\n})`;
  if (!folder) return new Script(code, { filename });

  // V8 would run a cache that is damaged or half written, or that was made from other source of the same length.
  const sealOf = (data: Buffer) => createHash("sha256").update(source).update(data).digest();
  const file = path.join(folder, `${command}-${path.basename(filename)}.cache`);
  const kept = atBest(() => fs.readFileSync(file)) ?? Buffer.alloc(0);
  const [seal, data] = [kept.subarray(0, SEAL_BYTES), kept.subarray(SEAL_BYTES)];
  const script = new Script(code, { filename, cachedData: seal.equals(sealOf(data)) ? data : undefined });
  if (script.cachedDataRejected !== false) {
    toKeep.push(() => {
      const fresh = script.createCachedData();
      fs.writeFileSync(file, Buffer.concat([sealOf(fresh), fresh]), { mode: 0o600 });
    });
  }
  return script;
}

/** A cache that cannot be read or written only costs time. */
function atBest<Result>(step: () => Result) {
  try {
    return step();
  } catch {
    return undefined;
  }
}
