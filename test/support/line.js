import { connect } from "node:net";

const CUT = { status: "cut", head: "", body: "" };
const LAST_CHUNK = "0\r\n\r\n";

/** A request's line and headers. */
export const headOf = (route, token, headers = {}) =>
  [
    `${route} HTTP/1.1`,
    "host: 127.0.0.1",
    "content-type: application/json",
    ...(token ? [`authorization: Bearer ${token}`] : []),
    ...Object.entries(headers).map((header) => header.join(": ")),
    "\r\n",
  ].join("\r\n");

/** A whole request, in parts to write. A `body` that is not a Buffer is sent as JSON. */
export function requestOf(route, token, body, headers) {
  if (body === undefined) return [headOf(route, token, headers)];
  const bytes = Buffer.isBuffer(body) ? body : Buffer.from(JSON.stringify(body));
  return [headOf(route, token, { ...headers, "content-length": bytes.length }), bytes];
}

/** A request in one chunk. Without `ends`, its body never does. */
export const chunkedOf = (route, token, bytes, { ends = true } = {}) => [
  `${headOf(route, token, { "transfer-encoding": "chunked" })}${bytes.length.toString(16)}\r\n`,
  bytes,
  ends ? `\r\n${LAST_CHUNK}` : "\r\n",
];

/**
 * One connection, for what no HTTP client will do: send half a request, send thousands without waiting, or not
 * read. `send` gives `{status, head, body, ms}`, with the status "cut" if the connection ends first.
 */
export function openLine(url) {
  const socket = connect({ host: "127.0.0.1", port: Number(new URL(url).port), noDelay: true });
  const waiting = [];
  let unread = "";
  let needed = 0;

  socket.setEncoding("latin1").on("data", (text) => {
    for (unread += text; unread.length > needed; needed = 0) {
      const bodyAt = unread.indexOf("\r\n\r\n") + 4;
      if (bodyAt < 4) return;
      const head = unread.slice(0, bodyAt);
      const isChunked = /transfer-encoding: chunked/i.test(head);
      const lastAt = isChunked ? unread.indexOf(`\r\n${LAST_CHUNK}`, bodyAt - 2) : 0;
      if (lastAt < 0) return;
      const length = Number(/content-length: (\d+)/i.exec(head)?.[1] ?? 0);
      const end = isChunked ? lastAt + 2 + LAST_CHUNK.length : bodyAt + length;
      needed = end - 1;
      if (unread.length < end) return;
      waiting.shift()?.({ status: Number(head.slice(9, 12)), head, body: unread.slice(bodyAt, end) });
      unread = unread.slice(end);
    }
  });
  socket.on("error", () => {}).on("close", () => waiting.splice(0).forEach((answer) => answer(CUT)));

  return {
    socket,
    send(parts) {
      const sentAt = performance.now();
      return new Promise((resolve) => {
        const answer = (found) => resolve({ ...found, ms: performance.now() - sentAt });
        if (socket.destroyed) return answer(CUT);
        waiting.push(answer);
        socket.cork();
        for (const part of parts) socket.write(part);
        process.nextTick(() => socket.uncork());
      });
    },
  };
}
