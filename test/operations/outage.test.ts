import { expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { APPROVAL } from "../support/bot.ts";
import { SERVER_URL } from "../support/database.ts";
import { SLOW, startInstallation } from "./processes.ts";

test.runIf(SERVER_URL)(
  "while the database is down callers get 503, and afterwards the process recovers by itself",
  SLOW,
  async () => {
    const { slack, proxy, serve, approve } = await startInstallation();
    const server = await serve();
    const { agent } = server;
    const { item, card } = await server.ask();

    proxy.cut();
    const reviewer = slack.as("U2");
    const [click, ...responses] = await Promise.all([
      reviewer.click(card, "Decline"),
      agent.post("/v1/items", { ...APPROVAL, key: "during" }),
      agent.get(`/v1/items/${item.id}`),
      agent.get("/v1/deliveries"),
    ]);
    for (const { status, body, headers } of responses)
      expect([status, body.code, headers.get("retry-after")]).toEqual([503, "unavailable", "1"]);
    expect(click.acked).toBe(false);
    await expect.poll(() => reviewer.notices().map(textOf).join()).toContain("could not reach its database");
    expect((await agent.get("/readyz")).status).toBe(503);
    expect((await agent.get("/healthz")).status).toBe(200);

    proxy.mend();
    await expect.poll(async () => (await agent.get("/readyz")).status).toBe(200);
    const { answered } = await server.park(`/v1/items/${item.id}?wait=55`);
    await approve(card);
    expect((await answered).body.answer).toMatchObject({ reply: "approved", by: [{ id: "U1" }] });
    await server.ask("after");
    expect((await agent.get("/v1/items?key=during")).body.items).toEqual([]);
  },
);
