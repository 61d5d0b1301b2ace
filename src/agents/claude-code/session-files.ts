import { join } from "node:path";
import { fs, sha256 } from "../../client/files.ts";

const POLL_MS = 200;

/** The id of the one process that watches the mailbox. Every turn's end starts another, which replaces it. */
export const WATCHER = "watcher";
/** The deliveries that the last wake-up was for. */
export const TOLD = "told";
/** The session has used the inbox, so it is worth waiting out an outage for. */
export const HAS_ASKED = "has-asked";
/** The session was resumed, and the server has not heard so yet. */
export const UNREVIVED = "unrevived";
/** Why a prompt got no card, until the person has been told. */
export const UNTOLD = "untold";

export const digestOf = (value: unknown) => sha256(JSON.stringify(value)).slice(0, 32);

function unlessMissing<Result>(act: () => Result) {
  try {
    return act();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Undefined also for a file that is being written just now. */
export function readJson<Content>(file: string) {
  try {
    return unlessMissing(() => JSON.parse(fs.readFileSync(file, "utf8")) as Content);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Aborts with the first reason that `check` gives. It does not keep the process alive. */
export function abortWhen(check: () => string | false | undefined): AbortSignal {
  const controller = new AbortController();
  const timer = setInterval(() => {
    const reason = check();
    if (!reason) return;
    clearInterval(timer);
    controller.abort(reason);
  }, POLL_MS).unref();
  return controller.signal;
}

/**
 * What one session's hooks, each a process of its own, leave for each other. Nothing kept here can approve anything,
 * and nothing here holds a command.
 */
export class SessionFiles {
  readonly #folder: string;

  constructor(dataDir: string, session: string) {
    this.#folder = join(dataDir, "claude-code", "sessions", digestOf(session));
  }

  names = () => unlessMissing(() => fs.readdirSync(this.#folder)) ?? [];

  has = (name: string) => fs.existsSync(join(this.#folder, name));

  read = <Content>(name: string) => readJson<Content>(join(this.#folder, name));

  write(name: string, content: unknown) {
    fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(join(this.#folder, name), JSON.stringify(content));
  }

  /** For content that only grows. It never brings back a file that another hook has removed. */
  extend(name: string, content: unknown) {
    unlessMissing(() => fs.writeFileSync(join(this.#folder, name), JSON.stringify(content), { flag: "r+" }));
  }

  remove = (name: string) => fs.rmSync(join(this.#folder, name), { force: true });

  removeAll = () => fs.rmSync(this.#folder, { recursive: true, force: true, maxRetries: 2, retryDelay: 10 });
}
