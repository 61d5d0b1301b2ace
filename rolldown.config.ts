// Node takes about a millisecond to load each file, and an agent starts the command for every post and hook event.
// So its commands are bundled, over the entry that tsc wrote. The SDK and the server run as tsc wrote them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "rolldown";

const BUNDLED_COMMANDS = /^\.\/(answer|ask|close|hook|ingest|list|notify|post|wait)\.ts$/;

/** What nearly every command loads goes in one file, with all that it imports. */
const SHARED = /node_modules[\\/]commander|src[\\/](cli[\\/](connection|option-types)|client[\\/]spool)\.ts$/;

const otherCommands: Plugin = {
  name: "other-commands",
  resolveId(source, importer) {
    if (!importer?.endsWith(join("cli", "commands.ts")) || BUNDLED_COMMANDS.test(source)) return null;
    return { id: source.replace(/\.ts$/, ".js"), external: true };
  },
};

const PACKAGE_FOLDER = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
const COPYRIGHT_COMMENT = /^\/\*(?:(?!\*\/)[^])*?copyright[^]*?\*\//gim;

/** Each package's licence, and the notices in its code, since a package may have bundled others itself. */
const licences: Plugin = {
  name: "licences",
  generateBundle() {
    const notices = [...this.getModuleIds()].sort().flatMap((id) => {
      const folder = PACKAGE_FOLDER.exec(id)?.[0];
      if (!folder) return [];
      const read = (name: string) => readFileSync(join(folder, name), "utf8");
      const { name, version } = JSON.parse(read("package.json")) as { name: string; version: string };
      const inCode = readFileSync(id, "utf8").match(COPYRIGHT_COMMENT) ?? [];
      return [`${name} ${version}\n\n${read("LICENSE").trim()}`, ...inCode];
    });
    const source = `${[...new Set(notices)].join("\n\n-----\n\n")}\n`;
    this.emitFile({ type: "asset", fileName: "bundle/LICENSES.txt", source });
  },
};

export default defineConfig({
  input: "src/cli/main.ts",
  platform: "node",
  makeAbsoluteExternalsRelative: false,
  preserveEntrySignatures: false,
  // The same code as ES modules, which start sooner than the CommonJS that yaml gives Node.
  resolve: {
    alias: { yaml: fileURLToPath(new URL("browser/index.js", import.meta.resolve("yaml/package.json"))) },
  },
  plugins: [otherCommands, licences],
  output: {
    dir: "dist/src/cli",
    chunkFileNames: "bundle/[name].js",
    codeSplitting: { groups: [{ name: "shared", test: SHARED }] },
    minify: { compress: true, mangle: true, codegen: { asciiOnly: true } },
    postBanner: "// The licences of the packages bundled here are in dist/src/cli/bundle/LICENSES.txt.",
  },
});
