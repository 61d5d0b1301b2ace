import { SocketModeClient } from "@slack/socket-mode";
import { LogLevel, WebClient } from "@slack/web-api";
import { onTestFinished } from "vitest";
import { startSlack } from "../../src/sandbox/slack.ts";

const logger = {
  debug() {},
  info() {},
  warn() {},
  error() {},
  setLevel() {},
  setName() {},
  getLevel: () => LogLevel.ERROR,
};

export const plain = (text) => ({ type: "plain_text", text });
export const section = (text) => ({ type: "section", text: plain(text) });
export const button = (label, more = {}) => ({
  type: "button",
  text: plain(label),
  action_id: label,
  ...more,
});
export const actions = (...elements) => ({ type: "actions", elements });
export const option = (label) => ({ text: plain(label), value: label });
export const rich = (...elements) => ({
  type: "rich_text",
  elements: [{ type: "rich_text_section", elements }],
});
export const input = (label, element, more = {}) => ({
  type: "input",
  block_id: label.toLowerCase(),
  label: plain(label),
  element: { action_id: "value", ...element },
  ...more,
});
export const modal = (...blocks) => ({
  type: "modal",
  title: plain("Answer"),
  submit: plain("Send"),
  blocks,
});

/** The stand-in with Slack's own Web API client pointed at it. */
export async function standIn(options = {}, start = startSlack) {
  const slack = await start(options);
  onTestFinished(() => slack.close());
  const client = (token) =>
    new WebClient(token, {
      slackApiUrl: slack.apiUrl,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      logger,
    });
  const web = client(slack.botToken);
  const post = async (...blocks) => {
    const { channel, ts } = await web.chat.postMessage({ channel: "C1", text: "card", blocks });
    return slack.current({ channel, ts });
  };
  return { slack, web, client, post };
}

/** Connects Slack's own Socket Mode client. It acknowledges with what `answer` gives, unless that is false. */
export async function connectApp(slack, answer = (_body): unknown => undefined) {
  const received = [];
  const socket = new SocketModeClient({
    appToken: slack.appToken,
    clientOptions: { slackApiUrl: slack.apiUrl },
    logger,
  });
  const hear = async ({ ack, body, retry_num }) => {
    received.push({ ...body, retry_num });
    const response = await answer(body);
    if (response !== false) await ack(response).catch(() => {});
  };
  socket.on("slack_event", (event) => void hear(event));
  await socket.start();
  onTestFinished(() => socket.disconnect());
  return received;
}

export function errorOf(call) {
  return call.then(
    () => "ok",
    (error) => error.data?.error ?? error.code,
  );
}
