// Chat SDK with its Slack adapter and its PostgreSQL state, on Node's own HTTP server. The first answer wins.
// It does less than the other two: a card or a webhook that fails, or is cut off by a crash, is not tried again.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createSlackAdapter } from "@chat-adapter/slack";
import { createPostgresState } from "@chat-adapter/state-pg";
import { Actions, Button, Card, CardText, Chat } from "chat";
import { isAgent, readAsk, tellAgent, verdictOf } from "./agent.js";

const { DATABASE_URL, PORT, SLACK_API_URL, SLACK_BOT_TOKEN, SLACK_CHANNEL, SLACK_SIGNING_SECRET } =
  process.env;

const state = createPostgresState({ url: DATABASE_URL });
const slack = createSlackAdapter({
  apiUrl: SLACK_API_URL,
  botToken: SLACK_BOT_TOKEN,
  signingSecret: SLACK_SIGNING_SECRET,
});
const bot = new Chat({ userName: "bot", adapters: { slack }, state });
const card = (item, footer) => Card({ title: item.title, children: [CardText(item.text), footer] });

bot.onAction(["approved", "declined"], async ({ actionId: reply, value: id, user, threadId, messageId }) => {
  const [item, isFirst] = await Promise.all([
    state.get(`item:${id}`),
    state.setIfNotExists(`answer:${id}`, { reply, by: user.userId }),
  ]);
  if (!item || !isFirst) return;
  await Promise.all([
    tellAgent(item, reply, user.userId),
    slack.editMessage(threadId, messageId, card(item, CardText(verdictOf(reply, user.userId)))),
  ]);
});

async function post(request) {
  if (!isAgent(request)) return [401];
  const ask = readAsk(JSON.parse(await text(request)));
  if (!ask) return [400];
  const item = { id: randomUUID(), ...ask };
  await state.set(`item:${item.id}`, item);
  const buttons = [
    Button({ id: "approved", label: "Approve", value: item.id }),
    Button({ id: "declined", label: "Decline", value: item.id }),
  ];
  await bot.channel(`slack:${SLACK_CHANNEL}`).post(card(item, Actions(buttons)));
  return [201, JSON.stringify(item)];
}

async function fromSlack(request) {
  const init = { method: "POST", headers: request.headers, body: await text(request) };
  const response = await bot.webhooks.slack(new Request(`http://127.0.0.1${request.url}`, init));
  return [response.status, await response.text()];
}

const ROUTES = { "/v1/items": post, "/slack/events": fromSlack, "/readyz": async () => [200] };

await bot.initialize();
createServer((request, response) => {
  void (ROUTES[request.url]?.(request) ?? Promise.resolve([404]))
    .catch((error) => [500, error.message])
    .then(([statusCode, body]) => Object.assign(response, { statusCode }).end(body));
}).listen(Number(PORT), "127.0.0.1");
