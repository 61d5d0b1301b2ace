import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDatabase } from "../../src/store/database.ts";

/** Creating an embedded cluster takes seconds, so it is done once and each test file gets a copy. */
export default async function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), "askwire-template-"));
  if (!process.env.TEST_DATABASE_URL) await (await openDatabase({ dataDir: folder })).close();
  project.provide("emptyCluster", folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
