import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("importing the SDK loads no server code, and none of the slow libraries", () => {
  const hooks = `export function load(url, context, next) { process.getBuiltinModule("fs").writeSync(1, url + "\\n"); return next(url, context) }`;
  const script = `process.getBuiltinModule("module").register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hooks)}`)});
    await import("askwire/client")`;
  const loaded = execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" });

  const parts = [...loaded.matchAll(/(?:node_modules\/|dist\/(?=src))(src\/[^/]+|[^/]+)/g)].map(
    ([, part]) => part,
  );
  expect(new Set(parts)).toEqual(
    new Set(["src/client", "src/wire", "env-paths", "is-safe-filename", "standardwebhooks"]),
  );
});

test("an outcome is typed by its response", () => {
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node".split(" ");
  const { stdout, status } = spawnSync("npx", ["tsc", ...flags, "test/client/typed-outcomes.ts"], {
    encoding: "utf8",
  });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});
