import { connect, createServer } from "node:net";
import { listenOnLoopback } from "./processes.js";
import { onCleanUp } from "./scope.js";

/** The messages of PostgreSQL's protocol that run a statement: Query and Execute. */
const RUNS = new Set(Buffer.from("QE"));

/** A relay to the database, without TLS, that counts the statements which pass through it. */
export async function countQueries(databaseUrl) {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port || 5432), noDelay: true };
  const counter = { count: 0 };
  const relay = createServer({ noDelay: true }, (client) => {
    const database = connect(target);
    client.on("error", () => database.destroy()).pipe(database);
    database.on("error", () => client.destroy()).pipe(client);
    let unread = Buffer.alloc(0);
    // The first message alone has no type byte before its length.
    let lengthAt = 0;
    client.on("data", (chunk) => {
      unread = Buffer.concat([unread, chunk]);
      while (unread.length >= lengthAt + 4 && unread.length >= lengthAt + unread.readUInt32BE(lengthAt)) {
        if (lengthAt > 0 && RUNS.has(unread[0])) counter.count++;
        unread = unread.subarray(lengthAt + unread.readUInt32BE(lengthAt));
        lengthAt = 1;
      }
    });
  });
  url.host = `127.0.0.1:${await listenOnLoopback(relay)}`;
  url.searchParams.delete("sslmode");
  onCleanUp(() => relay.close());
  return Object.assign(counter, { url: url.href });
}
