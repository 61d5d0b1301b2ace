import { expect, test } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { errorOf, rich, section, standIn } from "./stand-in.ts";

const hello = { channel: "C1", text: "hello" };

test("tokens and scopes are checked, and the scopes are echoed", async () => {
  const { slack, web, client } = await standIn({ scopes: ["chat:write"] });
  expect((await web.auth.test()).response_metadata.scopes).toEqual(["chat:write"]);
  expect(await errorOf(client("xoxb-wrong").auth.test())).toBe("invalid_auth");
  expect(await errorOf(client(slack.appToken).auth.test())).toBe("not_allowed_token_type");
  expect(await errorOf(web.apps.connections.open())).toBe("not_allowed_token_type");
  expect(await errorOf(web.apps.connections.open({ token: slack.appToken }))).toBe("not_authed");
  expect(await errorOf(web.users.info({ user: "U1" }))).toBe("missing_scope");
  expect(await errorOf(web.conversations.history({ channel: "C1" }))).toBe("missing_scope");
});

test("a post goes only where the bot may write, and to a user's DM", async () => {
  const { slack, web } = await standIn();
  slack.directory.addChannel({ id: "C2", botInvited: false });
  slack.directory.addChannel({ id: "C3", botInvited: false, private: true });
  slack.directory.addChannel({ id: "C4", archived: true });
  const outcomes = ["C2", "C3", "C4", "U9"].map((channel) =>
    errorOf(web.chat.postMessage({ ...hello, channel })),
  );
  expect(await Promise.all(outcomes)).toEqual([
    "not_in_channel",
    "channel_not_found",
    "is_archived",
    "channel_not_found",
  ]);
  const { channel, ts } = await web.chat.postMessage({ ...hello, channel: "U1" });
  expect(slack.messages("U1")).toMatchObject([{ channel: "DU1", ts }]);
  expect(await errorOf(web.chat.update({ channel: "U1", ts, text: "a" }))).toBe("channel_not_found");
  expect(await errorOf(web.chat.update({ channel, ts, text: "a" }))).toBe("ok");
});

test("invalid content is refused, logged and not stored", async () => {
  const { slack, post } = await standIn();
  expect(await errorOf(post(section("")))).toBe("invalid_blocks");
  expect(slack.refusals).toMatchObject([
    { method: "chat.postMessage", faults: [{ pointer: "/blocks/0/text/text" }] },
  ]);
  expect(slack.calls()).toMatchObject([{ outcome: "invalid_blocks" }]);
  expect(slack.messages()).toEqual([]);
});

test("an edit cannot swap rich text for other blocks, and one with only text wipes them", async () => {
  const { slack, web, post } = await standIn();
  const card = await post(rich({ type: "text", text: "first" }));
  const ref = { channel: "C1", ts: card.ts };
  expect(await errorOf(web.chat.update({ ...ref, blocks: [section("a")] }))).toBe("block_mismatch");
  await web.chat.update({ ...ref, text: "second" });
  expect([textOf(card), textOf(slack.current(card))]).toEqual(["first", "second"]);
});

test("metadata is hidden without the flag, kept by an edit, and dropped for a dotted type", async () => {
  const { slack, web } = await standIn();
  const metadata = { event_type: "card", event_payload: { id: "1" } };
  const { ts } = await web.chat.postMessage({ ...hello, metadata });
  await web.chat.update({ ...hello, ts });
  await web.chat.postMessage({ ...hello, metadata: { ...metadata, event_type: "a.card" } });
  const read = async (include_all_metadata) =>
    (await web.conversations.history({ channel: "C1", include_all_metadata })).messages.map(
      (m) => m.metadata,
    );
  expect(await read(true)).toEqual([undefined, metadata]);
  expect(await read(false)).toEqual([undefined, { event_type: "card" }]);
  expect(slack.refusals).toMatchObject([{ faults: [{ code: "invalid_metadata_schema" }] }]);
});

test("history pages newest first within its range, and replies stay in their thread", async () => {
  const { web } = await standIn();
  const posts = [];
  for (const text of "abcd") posts.push((await web.chat.postMessage({ ...hello, text })).ts);
  await web.chat.postMessage({ ...hello, text: "reply", thread_ts: posts[1] });
  const pages = [];
  for await (const { messages } of web.paginate("conversations.history", {
    channel: "C1",
    oldest: posts[0],
    limit: 2,
  })) {
    pages.push(messages.map(({ text }) => text));
  }
  expect(pages).toEqual([["d", "c"], ["b"]]);
  const { messages } = await web.conversations.replies({ channel: "C1", ts: posts[1] });
  expect(messages).toMatchObject([{ text: "b", reply_count: 1 }, { text: "reply" }]);
});

test("a reply to a deleted message lands in the channel, and a root with replies leaves a tombstone", async () => {
  const { slack, web } = await standIn();
  const gone = await web.chat.postMessage(hello);
  await web.chat.delete({ channel: "C1", ts: gone.ts });
  const { ts } = await web.chat.postMessage({ ...hello, thread_ts: gone.ts });
  expect(slack.messages()).toMatchObject([{ ts }]);
  await web.chat.postMessage({ ...hello, thread_ts: ts });
  await web.chat.delete({ channel: "C1", ts });
  expect(slack.messages()).toMatchObject([{ subtype: "tombstone" }]);
  expect(await errorOf(web.chat.update({ ...hello, ts }))).toBe("message_not_found");
});

test("a private notice reaches one member, cannot be edited, and is lost in a thread without replies", async () => {
  const { slack, web } = await standIn();
  const { ts: thread_ts } = await web.chat.postMessage(hello);
  const { message_ts: ts } = await web.chat.postEphemeral({ ...hello, user: "U1" });
  await web.chat.postEphemeral({ ...hello, user: "U2", thread_ts });
  expect(["U1", "U2"].map((id) => slack.as(id).notices().length)).toEqual([1, 0]);
  expect(await errorOf(web.chat.update({ ...hello, ts }))).toBe("message_not_found");
  expect(await errorOf(web.chat.postEphemeral({ ...hello, user: "U9" }))).toBe("user_not_in_channel");
});

test("people, groups and channels are described as Slack describes them", async () => {
  const { slack, web } = await standIn();
  slack.directory.addChannel({ id: "C2", members: ["U2"], private: true });
  expect((await web.users.info({ user: "UGUEST" })).user).toMatchObject({
    team_id: "T1",
    is_restricted: true,
  });
  expect((await web.users.info({ user: "UOUTSIDER" })).user.team_id).not.toBe("T1");
  expect((await web.usergroups.users.list({ usergroup: "S1" })).users).toEqual(["U1", "U2"]);
  expect((await web.conversations.members({ channel: "C2" })).members).toEqual(["U2", "UBOT"]);
  expect((await web.conversations.info({ channel: "C1" })).channel.is_ext_shared).toBe(true);
  const joined = (user) => web.users.conversations({ user, types: "public_channel,private_channel" });
  expect((await joined("U1")).channels).toMatchObject([{ id: "C1" }]);
  expect((await joined("U2")).channels).toMatchObject([{ id: "C1" }, { id: "C2" }]);
});

test("an image must be public, or an uploaded picture", async () => {
  const { slack, web, post } = await standIn();
  const show = (source) => errorOf(post({ type: "image", alt_text: "chart", ...source }));
  const upload = async (file) => (await web.filesUploadV2({ file, filename: "a.gif" })).files[0].files[0].id;
  expect(await show({ image_url: "https://example.com/a.png" })).toBe("ok");
  expect(await show({ image_url: "https://charts.invalid/a.png" })).toBe("invalid_blocks");
  expect(await show({ image_url: `${slack.url}/a.png` })).toBe("invalid_blocks");
  expect(await show({ slack_file: { id: await upload(Buffer.from("GIF89a")) } })).toBe("ok");
  expect(await show({ slack_file: { id: await upload(Buffer.from("words")) } })).toBe("invalid_blocks");
  slack.faults.imagesFail = true;
  expect(await show({ image_url: "https://example.com/a.png" })).toBe("invalid_blocks");
});

test("faults strike their method for as many calls as asked", async () => {
  const { slack, web } = await standIn();
  slack.faults.rateLimit("chat.postMessage", { retryAfter: 7, times: 1 });
  slack.faults.httpError("chat.postMessage", { status: 502, times: 1 });
  const lasting = slack.faults.slackError("chat.postMessage", "restricted_action");
  expect(await errorOf(web.auth.test())).toBe("ok");
  await expect(web.chat.postMessage(hello)).rejects.toMatchObject({ retryAfter: 7 });
  await expect(web.chat.postMessage(hello)).rejects.toMatchObject({ statusCode: 502 });
  expect(await errorOf(web.chat.postMessage(hello))).toBe("restricted_action");
  lasting.clear();
  expect(slack.messages()).toEqual([]);
  slack.faults.storeThenReset("chat.postMessage", { times: 1 });
  expect(await errorOf(web.chat.postMessage(hello))).toBe("slack_webapi_request_error");
  expect(slack.messages()).toHaveLength(1);
});

test.each([false, true])("a gate holds a call until it is released (stored first: %s)", async (stored) => {
  const { slack, web } = await standIn();
  const gate = slack.faults.gate("chat.postMessage", { stored });
  const posting = web.chat.postMessage(hello);
  await gate.reached;
  expect(slack.messages()).toHaveLength(stored ? 1 : 0);
  expect(slack.calls()[0].outcome).toBeUndefined();
  gate.release();
  await posting;
  expect(slack.messages()).toHaveLength(1);
});

test("the documented rates bind each channel apart, once switched on", async () => {
  const { web } = await standIn({ rateLimits: true });
  const burst = await Promise.all(Array.from({ length: 20 }, () => errorOf(web.chat.postMessage(hello))));
  expect(new Set(burst)).toEqual(new Set(["ok", "slack_webapi_rate_limited_error"]));
  expect(await errorOf(web.chat.postMessage({ ...hello, channel: "U1" }))).toBe("ok");
});
