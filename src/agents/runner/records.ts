import { hostname } from "node:os";
import { join } from "node:path";
import { tryLock } from "fs-native-extensions";
import { randomId } from "../../client/api.ts";
import { fs, sha256, writeAtomically } from "../../client/files.ts";

/** What a runner must still know of a session after a crash. */
export interface SessionRecord {
  session: string;
  briefing: string;
  working: boolean;
  /** How many cards each unsettled prompt has. */
  prompts: Record<string, number>;
  state: object;
}

const PRIVATE = { mode: 0o600, flush: true };

/** One runner's folder, which it holds alone for as long as its process lives. */
export class Records {
  readonly folder: string;
  readonly runner: string;
  readonly #sessions: string;

  /** Runners with the same `identity` are the same runner, started again. */
  constructor(dataDir: string, identity: string[], name?: string) {
    this.folder = join(dataDir, "runners", sha256(JSON.stringify([...identity, name])).slice(0, 16));
    this.#sessions = join(this.folder, "sessions");
    fs.mkdirSync(this.#sessions, { recursive: true, mode: 0o700 });
    if (!tryLock(fs.openSync(join(this.folder, "lock"), "a+", 0o600))) {
      throw new Error("This runner is already running. To run a second one beside it, give that a --name.");
    }
    const nameFile = join(this.folder, "name");
    if (!fs.existsSync(nameFile))
      writeAtomically(nameFile, name ?? `${hostname()}-${randomId().slice(-12)}`, PRIVATE);
    this.runner = fs.readFileSync(nameFile, "utf8");
  }

  all() {
    const files = fs.readdirSync(this.#sessions).filter((file) => file.endsWith(".json"));
    return files.map((file) => {
      const path = join(this.#sessions, file);
      try {
        return JSON.parse(fs.readFileSync(path, "utf8")) as SessionRecord;
      } catch (cause) {
        throw new Error(`${path} cannot be read. Restore it, or delete it to give its session up.`, {
          cause,
        });
      }
    });
  }

  save(record: SessionRecord) {
    writeAtomically(this.#fileOf(record), JSON.stringify(record), PRIVATE);
  }

  remove(record: SessionRecord) {
    fs.rmSync(this.#fileOf(record), { force: true });
  }

  #fileOf({ session }: SessionRecord) {
    return join(this.#sessions, `${encodeURIComponent(session)}.json`);
  }
}
