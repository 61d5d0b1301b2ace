import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { startBareSlack } from "./support/bare-slack.js";
import { Driver } from "./support/driver.js";
import { listenOnLoopback } from "./support/processes.js";
import { serveRaw } from "./support/raw-http.js";
import { cleanUp, onCleanUp } from "./support/scope.js";

const secretOf = (words) => `whsec_${Buffer.from(words).toString("base64")}`;
const SECRET = secretOf("the agent's own secret");
const APPROVE = { type: "actions", elements: [{ type: "button", text: { text: "Approve" } }] };

/** Drives the least server that can score, with one thing about it changed. */
async function drive({ secret = SECRET, reply = "approved", id = "1", cards = 1, webhooks = 1, kept = [] }) {
  onTestFinished(cleanUp);
  const slack = await startBareSlack();
  const webhookUrl = await serveRaw((_path, body, head) => driver.onWebhook(body, head));
  const send = (url, body, headers = {}) =>
    fetch(url, { method: "POST", body, headers }).then((got) => got.json());
  const draw = (method, blocks, more = {}) =>
    send(slack.apiUrl + method, new URLSearchParams({ blocks: JSON.stringify(blocks), ...more }));
  let ask;
  let ts;

  async function onPost(body) {
    ask = JSON.parse(body);
    for (let n = 0; n < cards; n++) ({ ts } = await draw("chat.postMessage", [{ text: ask.title }, APPROVE]));
  }

  async function onClick() {
    const data = { session: ask.session, item: { id, key: ask.key }, answer: { reply, by: [{ id: "U1" }] } };
    const [body, now] = [JSON.stringify({ type: "item.answered", data }), new Date()];
    const headers = {
      "webhook-id": "1",
      "webhook-timestamp": Math.floor(now.getTime() / 1000),
      "webhook-signature": new Webhook(secret).sign("1", now, body),
    };
    for (let n = 0; n < webhooks; n++) await send(webhookUrl, body, headers);
    await draw("chat.update", [{ text: `${ask.title} Approved` }, ...kept], { ts });
  }

  const server = createServer((request, response) => {
    const [statusCode, handle] = request.url === "/v1/items" ? [201, onPost] : [200, onClick];
    void text(request)
      .then(handle)
      .then(() => Object.assign(response, { statusCode }).end('{"id":"1"}'));
  });
  onCleanUp(() => server.close());
  const driver = new Driver("server", { port: await listenOnLoopback(server), webhookSecret: SECRET }, slack);
  return driver.run({ lanes: 1, seconds: 0.05 });
}

test("a server that does the whole cycle scores", async () => {
  expect((await drive({})).count).toBeGreaterThan(0);
});

test.each([
  ["signs with another secret", { secret: secretOf("another secret") }, /signature/],
  ["delivers another reply", { reply: "declined" }, /webhook is wrong/],
  ["names another item", { id: "2" }, /wrong item/],
  ["delivers twice", { webhooks: 2 }, /came twice/],
  ["posts the card twice", { cards: 2 }, /unasked, or twice/],
  ["leaves the button on the card", { kept: [APPROVE] }, /kept its button/],
])("a server that %s does not score", async (_fault, change, why) => {
  await expect(drive(change)).rejects.toThrow(why);
});
