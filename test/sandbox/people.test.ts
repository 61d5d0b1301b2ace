import { expect, onTestFinished, test, vi } from "vitest";
import { textOf } from "../../src/sandbox/slack.ts";
import { actions, button, connectApp, errorOf, input, modal, option, section, standIn } from "./stand-in.ts";

const form = modal(
  input("Reason", { type: "plain_text_input", max_length: 5 }),
  input("Count", { type: "number_input", is_decimal_allowed: false }, { optional: true }),
  input("Notify", { type: "checkboxes", options: [option("Yes")] }, { optional: true }),
);

async function withModalOpen(onSubmit) {
  const { slack, web, post } = await standIn({ echoes: false });
  const received = await connectApp(slack, async ({ type, trigger_id }) => {
    if (type !== "block_actions") return onSubmit();
    await web.views.open({ trigger_id, view: form });
  });
  const developer = slack.as("U1");
  await developer.open(await post(actions(button("Fill in…"))), "Fill in");
  return { slack, web, developer, received };
}

test("a click carries the snapshot that was clicked and that person's own selection", async () => {
  const { slack, web, post } = await standIn({ echoes: false });
  const received = await connectApp(slack);
  const menu = { type: "static_select", action_id: "pick", options: [option("A"), option("B")] };
  const card = await post({ ...actions(menu, button("Submit", { value: "round 1" })), block_id: "controls" });
  await slack.as("U1").select(card, "B");
  await web.chat.update({ channel: "C1", ts: card.ts, blocks: [section("Settled")] });
  expect(await slack.as("U1").click(card, "Submit")).toMatchObject({ acked: true });
  await slack.as("UOUTSIDER").click(card, "Submit");
  const state = (selected_option) => ({ values: { controls: { pick: { selected_option } } } });
  expect(received).toMatchObject([
    { actions: [{ selected_option: option("B") }] },
    { actions: [{ value: "round 1" }], container: { message_ts: card.ts }, state: state(option("B")) },
    { user: { team_id: "TOUTSIDE" }, state: state(null) },
  ]);
  await expect(slack.as("U1").click(slack.current(card), "Submit")).rejects.toThrow("No control matches");
});

test("a label that repeats must be told apart by the text before it", async () => {
  const { slack, web } = await standIn();
  const blocks = ["one", "two"].flatMap((value) => [section(value), actions(button("Approve", { value }))]);
  const received = await connectApp(slack, async ({ event }) => {
    if (event) await web.views.publish({ user_id: event.user, view: { type: "home", blocks } });
  });
  const home = await slack.as("U1").openHome();
  await expect(slack.as("U1").click(home, "Approve")).rejects.toThrow("More than one");
  await expect(slack.as("U2").click(home, "Approve")).rejects.toThrow("Only U1");
  await slack.as("U1").click(home, { label: "Approve", after: "two" });
  expect(received.at(-1)).toMatchObject({ container: { type: "view" }, actions: [{ value: "two" }] });
});

test("the client holds back a modal that breaks its inputs' rules", async () => {
  const { developer, received } = await withModalOpen(() => {});
  expect(await developer.submit()).toMatchObject({
    outcome: "blocked",
    errors: { Reason: expect.stringContaining("required") },
  });
  const { errors } = await developer.submit({ Reason: "too long", Count: 1.5 });
  expect(errors).toEqual({ Reason: "Enter at most 5 characters.", Count: "Enter a whole number." });
  expect(received).toHaveLength(1);
  expect(await developer.submit({ Reason: "ok", Count: null, Notify: true })).toMatchObject({
    outcome: "closed",
  });
  expect(received[1].view.state.values).toEqual({
    reason: { value: { type: "plain_text_input", value: "ok" } },
    count: { value: { type: "number_input" } },
    notify: { value: { type: "checkboxes", selected_options: [option("Yes")] } },
  });
  expect(developer.modal()).toBeUndefined();
});

test("the app's answer to a submission shows errors, redraws, pushes or clears", async () => {
  const answers = [
    { response_action: "errors", errors: { reason: "Say more." } },
    { response_action: "errors", errors: { nowhere: "Unseen." } },
    { response_action: "update", view: { ...form, blocks: [section("Changed"), ...form.blocks] } },
    { response_action: "push", view: modal(section("Sure?")) },
    { response_action: "clear" },
  ];
  const { slack, developer } = await withModalOpen(() => answers.shift());
  expect(await developer.submit("ok")).toMatchObject({ outcome: "errors", errors: { Reason: "Say more." } });
  expect((await developer.submit()).outcome).toBe("failed");
  expect(slack.refusals).toMatchObject([{ method: "view_submission" }]);
  expect(textOf((await developer.submit()).modal)).toContain("Changed");
  expect((await developer.submit()).outcome).toBe("pushed");
  expect(await developer.submit()).toMatchObject({ outcome: "closed", modal: undefined });
});

test("a trigger works once and for three seconds, and a stale hash changes nothing", async () => {
  const { slack, web, developer, received } = await withModalOpen(() => {});
  const open = (trigger_id) => errorOf(web.views.open({ trigger_id, view: form }));
  expect(await open(received[0].trigger_id)).toBe("exchanged_trigger_id");
  const update = { view_id: developer.modal().id, hash: developer.modal().hash, view: form };
  expect([await errorOf(web.views.update(update)), await errorOf(web.views.update(update))]).toEqual([
    "ok",
    "hash_conflict",
  ]);
  const trigger = slack.workspace.issueTrigger("U1");
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3001 });
  onTestFinished(() => vi.useRealTimers());
  expect(await open(trigger)).toBe("expired_trigger_id");
});

test("a response URL replaces the clicked message unless told not to, five times at most", async () => {
  const { slack, post } = await standIn({ echoes: false });
  const received = await connectApp(slack);
  const card = await post(actions(button("Go")));
  await slack.as("U1").click(card, "Go");
  const headers = { "content-type": "application/json" };
  const respond = async (body) =>
    (await fetch(received[0].response_url, { method: "POST", headers, body: JSON.stringify(body) })).status;
  await respond({ text: "private", replace_original: false });
  expect(slack.as("U1").notices().map(textOf)).toEqual(["private"]);
  for (const text of "abcd") await respond({ text });
  expect(await respond({ text: "sixth" })).toBe(404);
  expect(slack.messages().map(textOf)).toEqual(["d"]);
});

test("a command's acknowledgement is shown privately, and outsiders have no commands", async () => {
  const { slack } = await standIn();
  await connectApp(slack, ({ command, text }) => ({ text: `${command} heard ${text}` }));
  await slack.as("U1").command("/askwire help me");
  expect(slack.as("U1").notices().map(textOf)).toEqual(["/askwire heard help me"]);
  await expect(slack.as("UOUTSIDER").command("/askwire")).rejects.toThrow("outsider");
});

test("the app hears of a closed modal only if it asked to", async () => {
  const { slack, web, developer, received } = await withModalOpen(() => {});
  expect(await developer.closeModal()).toBeUndefined();
  const view = { ...form, notify_on_close: true };
  await web.views.open({ trigger_id: slack.workspace.issueTrigger("U1"), view });
  await developer.closeModal({ all: true });
  expect(received.slice(1)).toMatchObject([{ type: "view_closed", is_cleared: true }]);
  expect(developer.modal()).toBeUndefined();
});

test("nobody writes an empty or endless message, or in a channel that they are not in", async () => {
  const { slack } = await standIn();
  slack.directory.addChannel({ id: "C2", members: ["U2"] });
  await expect(slack.as("U1").say("C1", " ")).rejects.toThrow("needs text");
  await expect(slack.as("U1").say("C1", "a".repeat(40_001))).rejects.toThrow("at most 40000");
  await expect(slack.as("U1").say("C2", "hello")).rejects.toThrow("not in");
  expect(slack.messages()).toEqual([]);
});
