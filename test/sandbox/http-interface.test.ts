import { request } from "undici";
import { expect, test } from "vitest";
import { startSandbox } from "../../src/sandbox/sandbox.ts";
import { actions, button, connectApp, errorOf, input, modal, option, section, standIn } from "./stand-in.ts";

async function sandbox() {
  const { slack, web, post } = await standIn({ echoes: false }, startSandbox);
  const call = async (path, body?, method = body ? "POST" : "GET") => {
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const response = await fetch(`${slack.url}/sandbox/${path}`, { method, body: text });
    return { status: response.status, ...(await response.json()) };
  };
  return { slack, web, post, call };
}

test("a read and a click both wait for a card that is not there yet", async () => {
  const { slack, post, call } = await sandbox();
  const received = await connectApp(slack);
  const reading = call("messages?containing=Deploy&wait=30");
  const clicking = call("click", { user: "U2", containing: "Deploy", control: "Approve", wait: 30 });
  await expect.poll(() => slack.workspace.listenerCount("change")).toBe(2);
  await post(section("Other"), actions(button("Approve")));
  const { ts } = await post(section("Deploy?"), actions(button("Approve")));
  expect((await reading).messages).toMatchObject([{ ts, text: "Deploy?", controls: ["Approve"], pings: [] }]);
  expect(await clicking).toMatchObject({ status: 200, ack: { acked: true } });
  expect(received).toMatchObject([{ user: { id: "U2" }, container: { message_ts: ts } }]);
});

test("a click by text never falls back to an older card with the same words", async () => {
  const { post, call } = await sandbox();
  await post(section("Deploy?"), actions(button("Approve")));
  await post(section("Deploy?"), actions(button("Undo")));
  expect(await call("click", { containing: "Deploy", control: "Approve", wait: 0 })).toEqual({
    status: 409,
    error: 'No message in C1 has that control. The newest has ["Undo"].',
  });
});

test("a modal is opened, read, filled and submitted", async () => {
  const { slack, web, post, call } = await sandbox();
  const view = modal(
    input("Note", { type: "plain_text_input" }),
    input("Size", { type: "radio_buttons", options: [option("S"), option("L")] }),
  );
  const received = await connectApp(slack, async ({ type, trigger_id }) => {
    if (type === "block_actions") await web.views.open({ trigger_id, view });
  });
  await post(actions(button("Reply…")));
  await call("click", { control: "Reply" });
  expect((await call("views")).modal.controls).toEqual(["Note", "Size"]);
  expect((await call("submit", { values: "Fine" })).errors).toEqual({
    Size: expect.stringContaining("required"),
  });
  await call("select", { on: "modal", options: ["L"] });
  expect((await call("submit", {})).outcome).toBe("closed");
  expect(received.at(-1).view.state.values).toMatchObject({
    note: { value: { value: "Fine" } },
    size: { value: { selected_option: option("L") } },
  });
});

test("replies and private notices can be written and read", async () => {
  const { slack, post, call } = await sandbox();
  await connectApp(slack, ({ command }) => command && { text: "Help" });
  const { ts } = await post(section("Deploy?"));
  await call("reply", { containing: "Deploy", text: "approve" });
  await call("command", { user: "U3", text: "/askwire help" });
  expect((await call(`messages?thread=${ts}`)).messages).toMatchObject([{ user: "U1", text: "approve" }]);
  expect((await call("notices?user=U3")).messages).toMatchObject([{ text: "Help" }]);
  expect((await call("notices")).messages).toEqual([]);
});

test("a fault lasts until faults are cleared", async () => {
  const { web, call } = await sandbox();
  await call("faults", { kind: "slack_error", method: "auth.test", error: "token_revoked" });
  expect(await errorOf(web.auth.test())).toBe("token_revoked");
  await call("faults", undefined, "DELETE");
  expect(await errorOf(web.auth.test())).toBe("ok");
  expect((await call("calls?method=auth.test")).calls).toMatchObject([
    { outcome: "token_revoked" },
    { outcome: "ok" },
  ]);
});

test.each([
  ["click", "{not json", 400, /JSON object/],
  ["click", { control: "Approve", usr: "U2" }, 400, /usr/],
  ["faults", { kind: "flood" }, 400, /kind/],
  ["say", { user: "U9", text: "hello" }, 409, /no user U9/],
  ["submit", { wait: 0 }, 409, /no modal of U1/],
  ["messages?channel=C9", undefined, 409, /no conversation C9/],
])("%s refuses %j and says why", async (path, body, status, reason) => {
  const { call } = await sandbox();
  expect(await call(path, body)).toEqual({ status, error: expect.stringMatching(reason) });
});

test.each([
  { host: "rebound.example" },
  { origin: "https://site.example" },
  { origin: "http://127.0.0.1:1" },
  { origin: "null" },
])("a request with %j is refused and does nothing", async (headers) => {
  const { slack } = await sandbox();
  const response = await request(`${slack.url}/sandbox/say`, {
    method: "POST",
    headers,
    body: '{"text":"hello"}',
  });
  await response.body.dump();
  expect(response.statusCode).toBe(403);
  expect(slack.messages()).toEqual([]);
});

test("only the page's own files are served", async () => {
  const { slack } = await sandbox();
  const status = async (path) => (await fetch(`${slack.url}/assets/${path}`)).status;
  expect(await status("page/static/layout.css")).toBe(200);
  expect(await status("page/tsconfig.json")).toBe(404);
  expect(await status("page%2F..%2Fpage%2Fstatic%2Flayout.css")).toBe(404);
});
