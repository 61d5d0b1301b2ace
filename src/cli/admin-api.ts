import { httpTransport, type TransportRequest } from "../client/transport.ts";
import { keptAdminToken } from "./data-folder.ts";
import { currentSettings, type Environment } from "./kept-settings.ts";

/** Deleting a large inbox takes a while. */
const LONGEST_SECONDS = 300;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Where a server with these settings is reached from its own machine. */
export function localUrl({ HOST = "127.0.0.1", PORT = "8787" }: Environment) {
  const host = HOST === "0.0.0.0" || HOST === "::" ? "127.0.0.1" : HOST;
  return `http://${host.includes(":") ? `[${host}]` : host}:${PORT}`;
}

function adminToken(server: URL) {
  const given = currentSettings().ASKWIRE_ADMIN_TOKEN;
  if (given && process.env.ASKWIRE_ADMIN_TOKEN?.trim()) return given;
  if (!LOOPBACK.test(server.hostname)) {
    throw new Error(
      `${server.host} is not this machine, so it does not get this machine's admin token. Set ASKWIRE_ADMIN_TOKEN.`,
    );
  }
  const kept = given ?? keptAdminToken();
  if (kept) return kept;
  throw new Error(
    "There is no admin token in the data folder. Start the server first, or set ASKWIRE_ADMIN_TOKEN.",
  );
}

export class AdminRefused extends Error {
  readonly status: number;

  constructor(status: number, detail: string) {
    super(detail);
    this.status = status;
  }
}

type Method = TransportRequest["method"];

export type CallAdmin = <Answer = unknown>(method: Method, path: string, body?: object) => Promise<Answer>;

/** Calls the routes under /v1/admin of one server. */
export function adminAt(base: string): CallAdmin {
  if (!/^https?:\/\//.test(base) || !URL.canParse(base))
    throw new Error("ASKWIRE_URL must be an http(s) address.");
  return async <Answer>(method: Method, path: string, body?: object) => {
    const server = new URL(base);
    const send = httpTransport({ url: base, token: adminToken(server) });
    const request = {
      method,
      path: `/v1/admin/${path}`,
      body,
      waitSeconds: LONGEST_SECONDS,
    };
    const reply = await send(request).catch(() => {
      throw new Error(`No Askwire server answers at ${server.origin}. Start it, or set ASKWIRE_URL.`);
    });
    if (reply.status < 300) return reply.body as Answer;
    const problem = reply.body as { detail?: string } | undefined;
    throw new AdminRefused(reply.status, problem?.detail ?? `The server answered ${reply.status}.`);
  };
}

/** Of the server that ASKWIRE_URL names, or else of the one on this machine. */
export const callAdmin: CallAdmin = async (method, path, body) =>
  adminAt(process.env.ASKWIRE_URL?.trim() || localUrl(currentSettings()))(method, path, body);

export const printJson = (value: unknown) => console.log(JSON.stringify(value, null, 2));
