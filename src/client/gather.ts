import { join, sep } from "node:path";
import type { UnreadableFile } from "./errors.ts";
import {
  fs,
  INBOX_FOLDERS,
  legibleText,
  markIn,
  readText,
  readUpToLimit,
  resolveWithin,
  yamlEntriesIn,
} from "./files.ts";
import { type FileResult, refusedFile } from "./report.ts";
import type { ClientSettings } from "./settings.ts";
import {
  forgetSpooled,
  holderOf,
  registeredRepositories,
  rememberSpooled,
  type Spooled,
  spooledHere,
} from "./trust.ts";

/** A file can be away for a while, on another branch or in a stash. */
const KEEP_MS = 90 * 86_400_000;

/** Collects the files that may be pending. It parses nothing, so that finding none is quick. */
export class Gathering {
  /** By real path. With `onlyIf`, a file is taken only if it is still the one that was spooled. */
  readonly files = new Map<string, { text: string; onlyIf?: Spooled; fault?: UnreadableFile }>();
  /** Those that the caller picked out, and so takes for its own session's. */
  readonly named = new Set<string>();
  readonly results: FileResult[] = [];
  readonly spooled: Spooled[];
  readonly #settings: ClientSettings;

  constructor(settings: ClientSettings) {
    this.#settings = settings;
    this.spooled = spooledHere(settings);
  }

  addRepository(root: string) {
    for (const name of INBOX_FOLDERS) {
      if (fs.existsSync(join(root, name)))
        this.#attempt(join(root, name), () => this.addFolder(resolveWithin(root, name)));
    }
  }

  /** Takes a real path. Most of a long history is ordinary files, which then need no further look-up. */
  addFolder(folder: string) {
    for (const entry of yamlEntriesIn(folder)) {
      const path = folder + sep + entry.name;
      if (entry.isFile()) this.#attempt(path, () => this.#addUnlessMarked(path, readUpToLimit));
      else this.addFile(folder, entry.name);
    }
  }

  addFile(folder: string, name: string, { isNamed = false } = {}) {
    this.#attempt(join(folder, name), () => {
      const path = resolveWithin(folder, name);
      if (isNamed) this.named.add(path);
      this.#addUnlessMarked(path, readText);
    });
  }

  /** What may be posted unasked: this token's registered repositories, and what it spooled on this machine. */
  addTrusted() {
    const settings = this.#settings;
    for (const { root, replaced } of registeredRepositories(settings)) {
      if (replaced)
        this.#leave(root, "it is another clone than the one that was registered. If you trust it");
      else this.addRepository(root);
    }
    // The answer to another token's file belongs to the agent that asked, which will drain it itself.
    const holder = holderOf(settings);
    for (const spooled of this.spooled)
      if (spooled.holder !== holder && !spooled.lapsed) this.files.delete(spooled.path);
    this.addSpooled();
  }

  addSpooled() {
    const settings = this.#settings;
    const holder = holderOf(settings);
    const seen = new Set([...this.files.keys(), ...this.results.map(({ path }) => path)]);
    for (const spooled of this.spooled) {
      const { path } = spooled;
      if (seen.has(path)) continue;
      if (spooled.lapsed || !fs.existsSync(path)) {
        if (Date.now() - spooled.at > KEEP_MS) forgetSpooled(settings, spooled);
      } else if (spooled.holder === holder) {
        this.#attempt(path, () => this.files.set(path, { text: readText(path), onlyIf: spooled }));
      } else if (spooled.url === settings.url) this.#attempt(path, () => this.#addForeign(spooled));
    }
  }

  #addUnlessMarked(path: string, read: (path: string) => string) {
    const file = legibleText(path, read);
    if (!markIn(file.text)) this.files.set(path, file);
  }

  #addForeign(spooled: Spooled) {
    if (markIn(readText(spooled.path))) rememberSpooled(this.#settings, { ...spooled, lapsed: "otherwise" });
    else this.#leave(spooled.path, "it was spooled under another token. To post it under this one");
  }

  #leave(path: string, why: string) {
    this.results.push(leftPending(path, why));
  }

  #attempt(path: string, step: () => unknown) {
    try {
      step();
    } catch (error) {
      this.results.push(refusedFile(path, error));
    }
  }
}

export const leftPending = (path: string, why: string): FileResult => ({
  path,
  outcome: "pending",
  detail: `${why}, name it to askwire ingest`,
});
