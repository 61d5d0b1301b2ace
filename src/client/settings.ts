import { homedir } from "node:os";
import { join } from "node:path";

const DEFAULT_URL = "http://127.0.0.1:8787";

export interface ClientSettings {
  /** Without a trailing slash. */
  url: string;
  token: string;
  session?: string;
  /** Default: `askwire-inbox/` at the root of the repository around the working folder. */
  spoolDir?: string;
  /** Where this machine remembers what it spooled, and which repositories it ingests. */
  dataDir: string;
}

/** What is given wins over the environment. Throws an error that says which setting is wrong. */
export function clientSettings(
  env: Record<string, string | undefined>,
  given: Partial<ClientSettings> = {},
): ClientSettings {
  const read = (name: string) => env[name]?.trim() || undefined;
  const address = URL.parse(given.url ?? read("ASKWIRE_URL") ?? DEFAULT_URL);
  if (!address || !/^https?:$/.test(address.protocol)) {
    throw new Error(`ASKWIRE_URL must be an http(s) address, such as ${DEFAULT_URL}.`);
  }
  const token = given.token ?? read("ASKWIRE_TOKEN");
  if (!token) throw new Error("ASKWIRE_TOKEN is not set. `askwire agent add NAME` makes an agent's token.");
  if (!/^[\w-]+$/.test(token)) {
    throw new Error("ASKWIRE_TOKEN holds a character that no token has, such as a quote or a space.");
  }
  return {
    url: address.origin + address.pathname.replace(/\/+$/, ""),
    token,
    session: given.session ?? read("ASKWIRE_SESSION"),
    spoolDir: given.spoolDir ?? read("ASKWIRE_SPOOL_DIR"),
    dataDir: given.dataDir ?? read("ASKWIRE_DATA_DIR") ?? platformDataFolder(env),
  };
}

/** The folder that env-paths gives the server. Loading that package would be a fifth of a client's start. */
function platformDataFolder({ LOCALAPPDATA, XDG_DATA_HOME }: Record<string, string | undefined>) {
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "askwire");
  if (process.platform === "win32")
    return join(LOCALAPPDATA || join(homedir(), "AppData", "Local"), "askwire", "Data");
  return join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "askwire");
}
