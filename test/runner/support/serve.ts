import { once } from "node:events";
import { createServer, request as send } from "node:http";
import { onTestFinished } from "vitest";

/** A loopback server that ends with the test. Gives its address. */
export async function serve(handle) {
  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A proxy that can lose the next request of a kind, or its answer. Both promises are kept when that happens. */
export async function startGate(target) {
  const requests = [];
  let trap;
  const url = await serve((request, response) => {
    const line = `${request.method} ${request.url}`;
    requests.push(line);
    const sprung = trap?.pattern.test(line) && trap;
    if (sprung) trap = undefined;
    if (sprung?.loses === "request") return sprung.resolve();
    const { method, headers } = request;
    const onward = send(target + request.url, { method, headers }, (answer) => {
      if (sprung) return sprung.resolve();
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.on("error", () => response.destroy()).pipe(response);
    });
    response.on("close", () => onward.destroy());
    request.pipe(onward.on("error", () => response.destroy()));
  });
  const losing = (loses) => (pattern) => new Promise((resolve) => (trap = { pattern, loses, resolve }));
  return { url, requests, loseRequest: losing("request"), loseAnswer: losing("answer") };
}
