import { App, HTTPReceiver, LogLevel } from "@slack/bolt";
import { expect, onTestFinished, test } from "vitest";
import { actions, button, connectApp, errorOf, section, standIn } from "./stand-in.ts";

test("the app hears its own posts and edits", async () => {
  const { slack, web, post } = await standIn();
  const received = await connectApp(slack);
  const { ts } = await post(section("first"));
  await web.chat.update({ channel: "C1", ts, text: "second" });
  await expect
    .poll(() => received.map(({ event }) => event))
    .toMatchObject([
      { ts, bot_id: "B1", channel: "C1" },
      { subtype: "message_changed", message: { ts, text: "second" }, previous_message: { text: "card" } },
    ]);
});

test("replies, their edits and their deletions arrive in Slack's shapes", async () => {
  const { slack, post } = await standIn({ echoes: false });
  const received = await connectApp(slack);
  const [card, developer] = [await post(section("card")), slack.as("U1")];
  const { message } = await developer.reply(card, "one", { broadcast: true });
  await developer.reply(card, "two", { file: "log.txt", ts: "1700000000.000001" });
  await developer.edit(message, "three");
  expect(slack.thread(card).map(({ text }) => text)).toEqual(["two", "three"]);
  await developer.delete(message);
  expect(received.map(({ event }) => event)).toMatchObject([
    { subtype: "thread_broadcast", thread_ts: card.ts, root: { ts: card.ts }, user: "U1" },
    { subtype: "file_share", files: [{ name: "log.txt" }], ts: "1700000000.000001" },
    { subtype: "message_changed", message: { text: "three" } },
    { subtype: "message_deleted", deleted_ts: message.ts },
  ]);
  expect(slack.messages()).toMatchObject([{ reply_count: 1 }]);
});

test("the app hears nothing of a channel until it is invited", async () => {
  const { slack } = await standIn();
  const received = await connectApp(slack);
  slack.directory.addChannel({ id: "C2", botInvited: false });
  await slack.as("U1").say("C2", "unheard");
  await slack.as("U1").inviteBot("C2");
  expect(received).toMatchObject([{ event: { type: "member_joined_channel", user: "UBOT", channel: "C2" } }]);
});

test("events can come repeated, only as a retry, and late in the wrong order", async () => {
  const { slack } = await standIn();
  const received = await connectApp(slack);
  await slack.as("U1").say("C1", "twice", { copies: 2 });
  await slack.as("U1").say("C1", "retry", { onlyAsRetry: true });
  const held = slack.faults.holdEvents();
  for (const text of ["first", "second"]) await slack.as("U1").say("C1", text);
  await held.release({ reversed: true });
  const seen = received.map(({ event, retry_num }) => `${event.text} ${retry_num}`);
  expect(seen).toEqual(["twice 0", "twice 1", "retry 1", "second 0", "first 0"]);
  expect(received[0].event_id).toBe(received[1].event_id);
});

test("an outage fails calls and clicks, and its events are retried afterwards", async () => {
  const { slack, web, post } = await standIn({ echoes: false });
  const card = await post(actions(button("Go")));
  const outage = slack.faults.outage();
  await slack.as("U1").reply(card, "during");
  expect(await slack.as("U1").click(card, "Go")).toMatchObject({
    acked: false,
    failure: "connection_failed",
  });
  expect(await errorOf(web.auth.test())).toBe("slack_webapi_http_error");
  outage.clear();
  const received = await connectApp(slack);
  await slack.retryEvents();
  expect(received).toMatchObject([{ event: { text: "during" }, retry_num: 2 }]);
});

test("a click that is not acknowledged in three seconds says so", async () => {
  const { slack, post } = await standIn({ echoes: false });
  await connectApp(slack, () => false);
  const ack = await slack.as("U1").click(await post(actions(button("Go"))), "Go");
  expect(ack).toMatchObject({ acked: false, failure: "http_timeout" });
});

test("after a refresh the app is reached over a new socket", async () => {
  const { slack } = await standIn();
  await connectApp(slack);
  slack.faults.refreshSockets();
  await slack.until(() => slack.openSockets);
  expect((await slack.as("U1").say("C1", "hello")).ack.acked).toBe(true);
  expect(slack.calls("apps.connections.open")).toHaveLength(2);
});

test("Bolt accepts the signed clicks, commands and events of HTTP mode", async () => {
  const { slack, post } = await standIn({ echoes: false });
  const receiver = new HTTPReceiver({ signingSecret: slack.signingSecret, processBeforeResponse: true });
  const clientOptions = { slackApiUrl: slack.apiUrl };
  const app = new App({ token: slack.botToken, receiver, clientOptions, logLevel: LogLevel.ERROR });
  const heard = [];
  app.action("Go", ({ ack }) => ack());
  app.command("/askwire", ({ ack, command }) => ack(`heard ${command.text}`));
  app.message(async ({ message }) => void heard.push(message.text));
  const server = await receiver.start({ port: 0, host: "127.0.0.1" });
  onTestFinished(() => receiver.stop());
  slack.sendEventsTo(`http://127.0.0.1:${server.address().port}/slack/events`);
  const card = await post(actions(button("Go")));
  expect(await slack.as("U1").click(card, "Go")).toMatchObject({ acked: true, status: 200 });
  expect((await slack.as("U1").command("/askwire é & ü")).body).toBe("heard é & ü");
  await slack.as("U1").reply(card, "😀");
  expect(heard).toEqual(["😀"]);
});
