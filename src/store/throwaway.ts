import fs from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { PGlite } from "@electric-sql/pglite";

const { dependencies } = createRequire(import.meta.url)("askwire/package.json") as {
  dependencies: Record<string, string>;
};
/** PGlite is pinned exactly, and each of its versions has its own format. */
const IMAGE = `empty-database-${dependencies["@electric-sql/pglite"]}.tar.gz`;

/**
 * Puts an empty embedded database in `dataDir`, for data that need not survive a crash. Creating one takes
 * seconds, so an image of it is cached. A cache that is damaged, or cannot be written, costs only that time.
 */
export async function createThrowawayDatabase(dataDir: string, cacheDir: string) {
  const folder = join(dataDir, "database");
  const image = join(cacheDir, IMAGE);
  try {
    const loadDataDir = new Blob([gunzipSync(fs.readFileSync(image))]);
    return await (await PGlite.create({ dataDir: folder, loadDataDir })).close();
  } catch {
    fs.rmSync(folder, { recursive: true, force: true });
  }
  const pglite = await PGlite.create({ dataDir: folder });
  const bytes = new Uint8Array(await (await pglite.dumpDataDir("gzip")).arrayBuffer());
  await pglite.close();
  await cache(image, bytes).catch(() => {});
}

async function cache(image: string, bytes: Uint8Array) {
  const draft = `${image}.${process.pid}`;
  await fs.promises.mkdir(join(image, ".."), { recursive: true, mode: 0o700 });
  await fs.promises.writeFile(draft, bytes);
  await fs.promises.rename(draft, image);
}
