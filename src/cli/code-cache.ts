// A command runs most of its code once, so compiling that code is a third of its time. Node's compile cache is made
// before a file runs, and holds none of its functions. The one here is made at exit, and holds all that were called.
const fs = process.getBuiltinModule("node:fs");
const { enableCompileCache, getCompileCacheDir } = process.getBuiltinModule("node:module");
const { homedir } = process.getBuiltinModule("node:os");
const path = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");

// Not Node's default, the temporary folder, where another user could leave code for us to run.
enableCompileCache(path.join(process.env.XDG_CACHE_HOME || path.join(homedir(), ".cache"), "askwire"));

/** One for each version of Node. Undefined where it cannot be made, or NODE_DISABLE_COMPILE_CACHE is set. */
const folder = getCompileCacheDir();
/** Each command calls other functions of the files that they share. */
const command = /^[a-z]{1,10}$/.exec(process.argv[2] ?? "")?.[0] ?? "any";

const loaded = new Map<string, object>();
const uncached = new Map<string, () => Buffer>();
process.on("exit", () => uncached.forEach((make, file) => atBest(() => keep(file, make()))));

/** `require`, for the files of the bundle. They need only each other and Node's own modules. */
export function requireBundled(name: string): object {
  const known = loaded.get(name) ?? process.getBuiltinModule(name);
  if (known) return known;
  const exports = {};
  loaded.set(name, exports);
  const file = path.join(import.meta.dirname, "bundle", name);
  const define = compile(file).runInThisContext() as (...scope: unknown[]) => void;
  define(exports, requireBundled);
  return exports;
}

function compile(filename: string) {
  const source = fs.readFileSync(filename);
  const kept = folder && path.join(folder, `${command}-${path.basename(filename)}.cache`);
  const bytes = kept ? atBest(() => fs.readFileSync(kept)) : undefined;
  // V8 compares only the source's length, so each cache starts with the source that it was made from.
  const cachedData = bytes?.subarray(0, source.length).equals(source)
    ? bytes.subarray(source.length)
    : undefined;
  const code = `(function (exports, require) {${source.toString()}\n})`;
  const script = new Script(code, { filename, cachedData });
  if (kept && script.cachedDataRejected !== false)
    uncached.set(kept, () => Buffer.concat([source, script.createCachedData()]));
  return script;
}

function keep(file: string, bytes: Buffer) {
  const draft = `${file}.${process.pid}`;
  // Flushed, since V8 would run a damaged cache.
  fs.writeFileSync(draft, bytes, { mode: 0o600, flush: true });
  fs.renameSync(draft, file);
}

/** A cache that cannot be read or written only costs time. */
function atBest<Result>(step: () => Result) {
  try {
    return step();
  } catch {
    return undefined;
  }
}
