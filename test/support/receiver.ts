import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";

/**
 * An agent's webhook on loopback. `answer(request, response)` decides each reply, and may be replaced at any time.
 * While it is `down()`, its port refuses connections.
 */
export async function startReceiver(answer = (_request, response) => void response.end()) {
  const server = createServer((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => {
      const raw = Buffer.concat(chunks).toString();
      receiver.received.push({ raw, headers: request.headers, body: JSON.parse(raw), path: request.url });
      receiver.answer(request, response);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const receiver = {
    url: `http://127.0.0.1:${port}/hook`,
    received: [],
    answer,
    /** Waits for the nth request, from 1. */
    async request(nth = 1) {
      await expect.poll(() => receiver.received.length).toBeGreaterThanOrEqual(nth);
      return receiver.received[nth - 1];
    },
    async down() {
      server.closeAllConnections();
      if (server.listening) await new Promise((resolve) => server.close(resolve));
    },
    async up() {
      if (!server.listening) await once(server.listen(port, "127.0.0.1"), "listening");
    },
  };
  onTestFinished(() => receiver.down());
  return receiver;
}

export const status =
  (code, headers = {}) =>
  (_request, response) =>
    void response.writeHead(code, headers).end();
export const hang = () => {};
export const reset = (request) => void request.socket.resetAndDestroy();
