// The load shares its cores with the server under test, so it speaks only as much HTTP as it needs:
// keep-alive connections, and bodies with a Content-Length.
import { connect, createServer } from "node:net";
import { listenOnLoopback } from "./processes.js";
import { onCleanUp } from "./scope.js";

const LENGTH = /\r\ncontent-length: *(\d+)/i;

function onMessages(socket, take) {
  let unread;
  socket.on("data", (chunk) => {
    unread = unread ? Buffer.concat([unread, chunk]) : chunk;
    while (unread) {
      const bodyAt = unread.indexOf("\r\n\r\n") + 4;
      if (bodyAt < 4) return;
      const head = unread.toString("latin1", 0, bodyAt);
      const end = bodyAt + Number(LENGTH.exec(head)?.[1] ?? 0);
      if (unread.length < end) return;
      const body = unread.toString("utf8", bodyAt, end);
      unread = unread.length > end ? unread.subarray(end) : undefined;
      take(head, body);
    }
  });
}

const withLength = (body) => `content-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;

/** `handle(path, body, head)` gives the JSON text of a 200. Resolves with the server's address. */
export async function serveRaw(handle) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    onMessages(socket, (head, body) => {
      const reply = handle(head.split(" ", 2)[1], body, head);
      socket.write(`HTTP/1.1 200 OK\r\ncontent-type: application/json\r\n${withLength(reply)}`);
    });
  });
  onCleanUp(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `http://127.0.0.1:${await listenOnLoopback(server)}`;
}

/** One connection, for one request at a time. `headers` is whole lines. */
export function connectRaw(port) {
  const socket = connect({ host: "127.0.0.1", port, noDelay: true });
  let waiting;
  onMessages(socket, (head, body) => waiting.resolve({ status: Number(head.slice(9, 12)), body }));
  socket.on("error", (error) => waiting?.reject(error));
  socket.on("close", () => waiting?.reject(new Error("The server closed a connection.")));
  return {
    send: (methodAndPath, headers, body = "") =>
      new Promise((resolve, reject) => {
        waiting = { resolve, reject };
        socket.write(`${methodAndPath} HTTP/1.1\r\nhost: 127.0.0.1:${port}\r\n${headers}${withLength(body)}`);
      }),
    close: () => void socket.destroy(),
  };
}
