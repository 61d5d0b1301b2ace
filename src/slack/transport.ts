import type { FetchFunction } from "@slack/web-api";
import type { Dispatcher } from "undici";

type Reply = Awaited<ReturnType<FetchFunction>>;

/** Well inside a card's lease, so that a call is over before another painter can start. */
export const TIMEOUT_MS = 10_000;

const replyOf = (url: string, status: number, headers: Record<string, unknown>, body: string): Reply => ({
  url,
  status,
  ok: status === 200,
  statusText: "",
  headers: {
    get: (name) => headers[name.toLowerCase()]?.toString() ?? null,
    entries: () => Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
  },
  text: async () => body,
  json: async () => JSON.parse(body) as unknown,
  arrayBuffer: async () => new TextEncoder().encode(body).buffer,
});

/** undici's lowest level makes no streams, and costs a fraction of the CPU that `fetch` does. */
export function fetchThrough(dispatcher: Dispatcher): FetchFunction {
  return (address, init = {}) => {
    const { headers, body } = init;
    if (body instanceof FormData) return fetch(address, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
    return new Promise((resolve, reject) => {
      const { href, origin, pathname, search } = new URL(address);
      const chunks: Buffer[] = [];
      let finish: (text: string) => Reply;
      dispatcher.dispatch(
        { origin, path: pathname + search, method: "POST", headers, body },
        {
          onRequestStart() {},
          onResponseStart(_controller, status, replyHeaders) {
            finish = (text) => replyOf(href, status, replyHeaders, text);
          },
          onResponseData: (_controller, chunk) => void chunks.push(chunk),
          onResponseEnd: () => resolve(finish(Buffer.concat(chunks).toString())),
          onResponseError: (_controller, error) => reject(error),
        },
      );
    });
  };
}
