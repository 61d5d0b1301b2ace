// Node takes about a millisecond to load each file, and an agent starts the command for every post and hook event.
// So the clients' commands are bundled, for src/cli/code-cache.ts to load. The SDK and the server run as tsc wrote them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig, type Plugin } from "rolldown";

/** What nearly every command loads goes in one file, with all that it imports. */
const SHARED = /node_modules[\\/]commander|src[\\/](cli[\\/](connection|option-types)|client[\\/]spool)\.ts$/;

const PACKAGE_FOLDER = /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
const COPYRIGHT_COMMENT = /^\/\*(?:(?!\*\/)[^])*?copyright[^]*?\*\//gim;
/** How the MCP SDK marks the packages that it has bundled, without their licences. Our server installs them all. */
const BUNDLED_PACKAGE = /(?<=^\/\/#region .*)node_modules\/(?!\.)(@[^/\n]+\/)?[^/\n]+/gm;

function licenceOf(folder: string) {
  const read = (name: string) => readFileSync(join(folder, name), "utf8");
  const { name } = JSON.parse(read("package.json")) as { name: string };
  const licence = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
  if (!licence) throw new Error(`${name} has no licence file.`);
  return `${name}\n\n${read(licence).trim()}`;
}

/** Each package's licence, and the notices in its code, since a package may have bundled others itself. */
const licences: Plugin = {
  name: "licences",
  generateBundle() {
    const notices = [...this.getModuleIds()].sort().flatMap((id) => {
      const folder = PACKAGE_FOLDER.exec(id)?.[0];
      if (!folder) return [];
      const code = readFileSync(id, "utf8");
      const folders = new Set([folder, ...(code.match(BUNDLED_PACKAGE) ?? [])]);
      return [...[...folders].map(licenceOf), ...(code.match(COPYRIGHT_COMMENT) ?? [])];
    });
    const source = `${[...new Set(notices)].join("\n\n-----\n\n")}\n`;
    this.emitFile({ type: "asset", fileName: "LICENSES.txt", source });
  },
};

export default defineConfig({
  input: "src/cli/program.ts",
  platform: "node",
  // The same code as ES modules, which start sooner than the CommonJS that yaml gives Node.
  resolve: {
    alias: { yaml: fileURLToPath(new URL("browser/index.js", import.meta.resolve("yaml/package.json"))) },
  },
  plugins: [licences],
  output: {
    dir: "dist/src/cli/bundle",
    cleanDir: true,
    // V8 can save what it has compiled of a script that has run, but not of an ES module.
    format: "cjs",
    strict: true,
    dynamicImportInCjs: false,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name].cjs",
    codeSplitting: { groups: [{ name: "shared", test: SHARED }] },
    // `askwire mcp` may outlive an upgrade, and then load a file of the new build.
    minifyInternalExports: false,
    minify: { compress: true, mangle: true, codegen: { asciiOnly: true } },
    postBanner: "// The licences of the packages bundled here are in LICENSES.txt.",
  },
});
