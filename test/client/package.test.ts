import { execFileSync, spawnSync } from "node:child_process";
import envPaths from "env-paths";
import { expect, test } from "vitest";
import { clientSettings } from "../../src/client/settings.ts";

test("importing the SDK loads no server code, and none of the slow libraries", () => {
  const hooks = `export function load(url, context, next) { process.getBuiltinModule("fs").writeSync(1, url + "\\n"); return next(url, context) }`;
  const script = `process.getBuiltinModule("module").register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hooks)}`)});
    await import("askwire/client")`;
  const loaded = execFileSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" });

  const parts = [...loaded.matchAll(/(?:node_modules\/|dist\/(?=src))(src\/[^/]+|[^/]+)/g)].map(
    ([, part]) => part,
  );
  expect(new Set(parts)).toEqual(new Set(["src/client", "src/wire", "standardwebhooks"]));
});

test("an outcome is typed by its response", () => {
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node".split(" ");
  const { stdout, status } = spawnSync("npx", ["tsc", ...flags, "test/client/typed-outcomes.ts"], {
    encoding: "utf8",
  });
  expect({ stdout, status }).toEqual({ stdout: "", status: 0 });
});

test("a client's data folder is the server's", () => {
  const { dataDir } = clientSettings({
    ...process.env,
    ASKWIRE_DATA_DIR: "",
    ASKWIRE_URL: "",
    ASKWIRE_TOKEN: "t",
  });
  expect(dataDir).toBe(envPaths("askwire", { suffix: "" }).data);
});
