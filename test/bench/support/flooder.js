// A process of its own, so that its work does not count in anyone's timings. Each caller sends again as soon as it
// is answered, and pays no heed to Retry-After. In a token or a body, "#" becomes a number that is new each time.
import { once } from "node:events";
import { connectRaw } from "./raw-http.js";

/** Fits the queue of connections that the server has yet to accept. */
const CONNECTING_AT_ONCE = 400;

const [{ port, callers, tokens, route, body = "" }] = await once(process, "message");
process.on("disconnect", () => process.exit());

const connections = [];
while (connections.length < callers) {
  const length = Math.min(CONNECTING_AT_ONCE, callers - connections.length);
  const more = Array.from({ length }, () => connectRaw(port));
  await Promise.all(more.map((connection) => connection.send("GET /healthz", "")));
  connections.push(...more);
}

const statuses = {};
process.on("message", () => process.send(statuses));
process.send("flooding");

let sent = 0;
const numbered = (text) => text.replace("#", ++sent);
await Promise.all(
  connections.map(async (connection, index) => {
    for (;;) {
      const token = numbered(tokens[index % tokens.length]);
      const headers = `authorization: Bearer ${token}\r\ncontent-type: application/json\r\n`;
      const { status } = await connection.send(route, headers, numbered(body));
      statuses[status] = (statuses[status] ?? 0) + 1;
    }
  }),
);
