import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL } from "../support/bot.ts";
import { SERVER_URL } from "../support/database.ts";
import { hang, startReceiver } from "../support/receiver.ts";
import { SLOW, startInstallation } from "./processes.ts";

/** Sends all of a request but its last bytes. The function that it gives sends those, and gives the response. */
async function beginRequest(url, request) {
  const socket = connect(Number(new URL(url).port), "127.0.0.1");
  await once(socket, "connect");
  socket.write(request.slice(0, -2));
  return () => (socket.write(request.slice(-2)), text(socket));
}

test(
  "SIGTERM fails readiness, answers parked waits and finishes what is under way, so a restart loses nothing",
  SLOW,
  async () => {
    const { slack, serve, approve } = await startInstallation();
    const old = await serve();
    const { item, card } = await old.ask();
    const finishProbe = await beginRequest(old.url, "GET /readyz HTTP/1.1\r\nhost: localhost\r\n\r\n");
    const onItem = await old.park(`/v1/items/${item.id}?wait=55`);
    const onMailbox = await old.park("/v1/deliveries?wait=55");
    const posting = slack.faults.gate("chat.postMessage", { stored: true });
    const { body: late } = await old.agent.post("/v1/items", {
      ...APPROVAL,
      key: "late",
      title: "Just in time?",
    });
    await posting.reached;

    old.child.kill("SIGTERM");
    expect(await onItem.answered).toMatchObject({ status: 200, body: { status: "open" } });
    expect(await onMailbox.answered).toMatchObject({ status: 200, body: { deliveries: [] } });
    expect(await finishProbe()).toMatch(/^HTTP\/1.1 503.*The server is stopping/s);
    posting.release();
    expect((await old.ended).code).toBe(0);

    const next = await serve();
    expect((await next.agent.get(`/v1/items/${late.id}`)).body.card.state).toBe("posted");
    expect(slack.messages().filter((message) => textOf(message).includes("Just in time?"))).toHaveLength(1);
    await approve(card);
    expect((await next.agent.get(`/v1/items/${item.id}`)).body.answer.reply).toBe("approved");
  },
);

test.runIf(SERVER_URL)(
  "SIGTERM ends the process within 20 s though a webhook, Slack and the database all hang",
  SLOW,
  async () => {
    const { slack, proxy, serve, approve } = await startInstallation();
    const receiver = await startReceiver(hang);
    const server = await serve();
    await server.agent.put("/v1/sessions/default", { webhookUrl: receiver.url });
    const { card } = await server.ask();
    await approve(card);
    const posting = slack.faults.gate("chat.postMessage");
    await server.agent.post("/v1/items", { ...APPROVAL, key: "stuck" });
    await Promise.all([receiver.request(), posting.reached]);
    proxy.silence();

    const signalledAt = performance.now();
    server.child.kill("SIGTERM");
    expect((await server.ended).code).toBe(0);
    expect(performance.now() - signalledAt).toBeLessThan(20_000);
  },
);
