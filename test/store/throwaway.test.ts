import { readdirSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openDatabase } from "../../src/store/database.ts";
import { createThrowawayDatabase } from "../../src/store/throwaway.ts";
import { scratchFolder } from "../cli/installation.ts";
import { SERVER_URL } from "../support/database.ts";

test.skipIf(SERVER_URL)(
  "a throwaway database comes empty from the cache, and a damaged cache is replaced",
  async () => {
    const cacheDir = scratchFolder();
    async function useOne() {
      const dataDir = scratchFolder();
      await createThrowawayDatabase(dataDir, cacheDir);
      const database = await openDatabase({ dataDir });
      await database.sql`create table used ()`.finally(() => database.close());
      return statSync(join(cacheDir, readdirSync(cacheDir)[0]));
    }
    const first = await useOne();
    expect((await useOne()).mtimeMs).toBe(first.mtimeMs);
    truncateSync(join(cacheDir, readdirSync(cacheDir)[0]), 1000);
    expect((await useOne()).size).toBeGreaterThan(1000);
  },
  240_000,
);
