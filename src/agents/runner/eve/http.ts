import { linesOf } from "../lines.ts";
import { Gone, messageOf, Unavailable } from "../runtime.ts";

export interface EveOptions {
  /** Without a trailing slash. */
  url: string;
  /** The whole value of the header. */
  authorization?: string;
}

const ANSWER_MS = 30_000;
const GONE_CODES = ["session_not_active", "session_stranded", "session_expired"];

/** eve will never take this request. */
export class Rejected extends Error {}

/** eve's session API, on behalf of one Askwire session. */
export function eveHttp({ url, authorization }: EveOptions, session = "") {
  const outage = (error: unknown) =>
    new Unavailable(`eve does not answer (${messageOf((error as Error).cause ?? error)}).`);

  async function request(path: string, body?: object, signal = AbortSignal.timeout(ANSWER_MS)) {
    const headers = {
      "askwire-session": session,
      ...(authorization && { authorization }),
      ...(body && { "content-type": "application/json" }),
    };
    const sent = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(`${url}/eve/v1/${path}`, {
      ...sent,
      headers,
      signal,
      redirect: "error",
    }).catch((error: unknown) => Promise.reject(outage(error)));
    if (response.ok) return response;
    const { code = "", error = "" } = (await response.json().catch(() => ({}))) as Record<string, string>;
    if (GONE_CODES.includes(code)) throw new Gone("eve no longer has this session.");
    const fix = response.status === 401 ? " Check EVE_AUTHORIZATION." : "";
    const message = `eve answered ${response.status}. ${error}`.trim() + fix;
    // Whatever is not about this one request can be mended while the session waits.
    throw [400, 413, 415, 422].includes(response.status) ? new Rejected(message) : new Unavailable(message);
  }

  return {
    async call<Body>(path: string, body?: object) {
      const response = await request(path, body);
      return (await response.json().catch((error: unknown) => Promise.reject(outage(error)))) as Body;
    },

    async *stream(path: string, signal: AbortSignal) {
      const { body } = await request(path, undefined, signal);
      try {
        if (body) yield* linesOf(body.pipeThrough(new TextDecoderStream()));
      } catch (error) {
        throw outage(error);
      }
    },
  };
}
