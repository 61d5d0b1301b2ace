import type { IncomingMessage } from "node:http";
import { Unreachable } from "./errors.ts";

export interface TransportRequest {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** From `/v1` on, with its query. */
  path: string;
  /** Sent as JSON, unless it is bytes. */
  body?: object;
  /** Without the token, which the transport adds. */
  headers?: Record<string, string>;
  /** How long the server was asked to hold the request. */
  waitSeconds?: number;
  signal?: AbortSignal;
}

export interface TransportResponse {
  status: number;
  /** By lower-case name. */
  headers: Record<string, string | string[] | number | undefined>;
  /** Undefined where the body was empty, or not JSON. */
  body: unknown;
}

/** Makes one attempt at a request. Rejects with `Unreachable`, or with the signal's reason. */
export interface Transport {
  (request: TransportRequest): Promise<TransportResponse>;
}

const CONNECT_MS = 4000;
const SILENCE_MS = 15_000;

/** Built on node:http, which loads in a fraction of the time of `fetch` and says whether it ever connected. */
export function httpTransport({ url, token }: { url: string; token: string }): Transport {
  const base = new URL(url);
  const secure = base.protocol === "https:";
  const prefix = base.pathname.replace(/\/$/, "");
  const http = process.getBuiltinModule(secure ? "node:https" : "node:http") as typeof import("node:http");

  return ({ method, path, body, headers, waitSeconds = 0, signal }) =>
    new Promise((resolve, reject) => {
      const isBytes = body instanceof Uint8Array;
      const payload = isBytes ? body : body && JSON.stringify(body);
      let connected = false;
      const request = http.request(base, {
        method,
        path: prefix + path,
        signal,
        timeout: CONNECT_MS,
        headers: {
          ...headers,
          ...(body && { "content-type": isBytes ? "application/octet-stream" : "application/json" }),
          authorization: `Bearer ${token}`,
        },
      });
      const fail = (cause: NodeJS.ErrnoException) => {
        const message = `No Askwire server answers at ${base.origin} (${cause.code ?? cause.message}).`;
        reject(
          signal?.aborted ? signal.reason : new Unreachable(message, { mayHaveArrived: connected, cause }),
        );
      };
      const onConnection = () => {
        connected = true;
        request.setTimeout(waitSeconds * 1000 + SILENCE_MS);
      };
      request
        .on("socket", (socket) =>
          request.reusedSocket
            ? onConnection()
            : socket.once(secure ? "secureConnect" : "connect", onConnection),
        )
        .on("timeout", () => request.destroy(new Error("timed out")))
        .on("error", fail)
        .on("response", (response) => void read(response).then(resolve, fail))
        .end(payload);
    });
}

async function read(response: IncomingMessage): Promise<TransportResponse> {
  const { statusCode: status = 0, headers } = response;
  const text = (await response.setEncoding("utf8").toArray()).join("");
  return {
    status,
    headers,
    body: text && headers["content-type"]?.includes("json") ? JSON.parse(text) : undefined,
  };
}
