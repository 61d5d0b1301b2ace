import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A loopback TCP proxy in front of a PostgreSQL server. `url` is `databaseUrl` by way of it. */
export async function startProxy(databaseUrl) {
  const target = new URL(databaseUrl);
  const links = new Set();
  let state = "up";

  const server = createServer({ noDelay: true }, (client) => {
    if (state === "down") return void client.resetAndDestroy();
    const database = connect({ host: target.hostname, port: Number(target.port || 5432), noDelay: true });
    const link = { isSilent: state === "silent", listens: false, close };
    function close() {
      links.delete(link);
      client.destroy();
      database.destroy();
    }
    links.add(link);
    client.on("data", (bytes) => {
      link.listens ||= bytes.includes('listen "');
      if (!link.isSilent) database.write(bytes);
    });
    database.on("data", (bytes) => link.isSilent || client.write(bytes));
    client.on("error", close).on("close", close);
    database.on("error", () => {}).on("close", () => link.isSilent || client.end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  function cut() {
    state = "down";
    for (const link of links) link.close();
  }

  return {
    url: Object.assign(new URL(databaseUrl), { host: `127.0.0.1:${server.address().port}` }).href,
    /** How many LISTEN connections still carry bytes. */
    get listeners() {
      return [...links].filter((link) => link.listens && !link.isSilent).length;
    },
    /** LISTEN connections stay open and carry nothing more, as behind a firewall that has forgotten them. */
    silenceListeners() {
      for (const link of links) link.isSilent ||= link.listens;
    },
    /** The same for every connection, and for new ones until `mend`. */
    silence() {
      state = "silent";
      for (const link of links) link.isSilent = true;
    },
    /** Closes every connection, and resets new ones until `mend`. */
    cut,
    mend() {
      state = "up";
    },
    close() {
      cut();
      server.close();
    },
  };
}
