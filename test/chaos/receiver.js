import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";
import { sawDelivery } from "./agents.js";
import { randomFor } from "./random.js";

const MISHAPS = {
  "receiver hangs": () => {},
  "receiver processes, then resets": (response) => response.socket?.resetAndDestroy(),
  "receiver answers 500": (response) => response.writeHead(500).end(),
};

/** An agent's webhook. While `isFaulty`, it mishandles one first attempt in five, always after reading it. */
export async function startReceiver(history, seed) {
  const attempted = new Set();
  const random = randomFor(seed, "receiver");

  function take(raw, headers, response) {
    const delivery = new Webhook(receiver.secret).verify(raw, headers);
    sawDelivery(history, delivery, "webhook");
    const goesWrong = receiver.isFaulty && !attempted.has(delivery.id) && random.chance(0.2);
    attempted.add(delivery.id);
    if (!goesWrong) return response.end();
    const kind = random.pick(Object.keys(MISHAPS));
    return history.during(kind, () => MISHAPS[kind](response));
  }

  const server = createServer((request, response) => {
    text(request)
      .then(
        (raw) => take(raw, request.headers, response),
        () => "its sender was killed",
      )
      .catch((error) => history.surprises.push(`a webhook could not be read: ${error.message}`));
  });
  server.keepAliveTimeout = 60_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();

  const receiver = {
    url: `http://127.0.0.1:${port}/hook`,
    secret: "",
    isFaulty: false,
    close() {
      server.close();
      server.closeAllConnections();
    },
    async refuseFor(ms) {
      receiver.close();
      await sleep(ms);
      await once(server.listen(port, "127.0.0.1"), "listening");
    },
  };
  return receiver;
}
