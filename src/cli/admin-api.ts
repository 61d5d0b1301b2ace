// Node 20's own fetch never settles if the peer hangs up as soon as it has accepted.
import { request } from "undici";
import { keptAdminToken } from "./data-folder.ts";
import { currentSettings, type Environment } from "./kept-settings.ts";

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Where a server with these settings is reached from its own machine. */
export function localUrl({ HOST = "127.0.0.1", PORT = "8787" }: Environment) {
  const host = HOST === "0.0.0.0" || HOST === "::" ? "127.0.0.1" : HOST;
  return `http://${host.includes(":") ? `[${host}]` : host}:${PORT}`;
}

function adminToken(server: URL) {
  const given = currentSettings().ASKWIRE_ADMIN_TOKEN;
  if (process.env.ASKWIRE_ADMIN_TOKEN?.trim()) return given;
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

export type CallAdmin = <Answer = unknown>(method: string, path: string, body?: object) => Promise<Answer>;

/** Calls the routes under /v1/admin of one server. */
export function adminAt(base: string): CallAdmin {
  if (!/^https?:\/\//.test(base) || !URL.canParse(base))
    throw new Error("ASKWIRE_URL must be an http(s) address.");
  return async <Answer>(method: string, path: string, body?: object) => {
    const url = new URL(`v1/admin/${path}`, base.replace(/\/?$/, "/"));
    const headers = { authorization: `Bearer ${adminToken(url)}`, "content-type": "application/json" };
    const reply = await request(url, { method, headers, body: JSON.stringify(body) }).catch(() => {
      throw new Error(`No Askwire server answers at ${url.origin}. Start it, or set ASKWIRE_URL.`);
    });
    const status = reply.statusCode;
    if (status < 300) return (status === 204 ? undefined : await reply.body.json()) as Answer;
    const problem = (await reply.body.json().catch(() => ({}))) as { detail?: string };
    throw new AdminRefused(status, problem.detail ?? `The server answered ${status}.`);
  };
}

/** Of the server that ASKWIRE_URL names, or else of the one on this machine. */
export const callAdmin: CallAdmin = async (method, path, body) =>
  adminAt(process.env.ASKWIRE_URL?.trim() || localUrl(currentSettings()))(method, path, body);

export const printJson = (value: unknown) => console.log(JSON.stringify(value, null, 2));
