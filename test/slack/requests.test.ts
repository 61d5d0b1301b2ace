import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { blockActions } from "../../src/sandbox/driver/payloads.ts";
import { startBot } from "../support/bot.ts";
import { problem } from "../support/moves.ts";

const FORM = "application/x-www-form-urlencoded";

function sendSigned(
  bot,
  body,
  { secret = bot.slack.signingSecret, skew = 0, signed = body, type = FORM } = {},
) {
  const timestamp = Math.floor(Date.now() / 1000) + skew;
  const signature = createHmac("sha256", secret).update(`v0:${timestamp}:${signed}`).digest("hex");
  const headers = {
    "content-type": type,
    "x-slack-request-timestamp": String(timestamp),
    "x-slack-signature": `v0=${signature}`,
  };
  return bot.as().post("/slack/events", body, { headers });
}

/** What Slack sends when U1 presses the card's first button, with these changes to the action. */
function clickOn(bot, card, changes = {}) {
  const { block_id, elements } = card.blocks.find(({ type }) => type === "actions");
  const action = { ...elements[0], block_id, ...changes };
  return blockActions(bot.slack.workspace, bot.slack.as("U1").user, card, action, {});
}

const asForm = (payload) => `payload=${encodeURIComponent(JSON.stringify(payload))}`;

test("a click counts only with a signature that is Slack's, fresh, and over that very body", async () => {
  const bot = await startBot({ mode: "http" });
  const { item, card } = await bot.ask();
  const body = asForm(clickOn(bot, card));
  for (const request of [
    bot.as().post("/slack/events", body, { headers: { "content-type": FORM } }),
    sendSigned(bot, body, { secret: "wrong" }),
    sendSigned(bot, body, { skew: -330 }),
    sendSigned(bot, body, { skew: 330 }),
    sendSigned(bot, body, { skew: NaN }),
    sendSigned(bot, body, { signed: body.replace("U1", "U2") }),
  ]) {
    expect(await request).toMatchObject(problem(401, "unauthorized", /signature/));
  }
  expect((await bot.read(item)).status).toBe("open");

  expect((await sendSigned(bot, body)).status).toBe(200);
  expect((await bot.read(item)).status).toBe("answered");
});

test("Slack's challenge is answered, and a signed body that is no payload is refused", async () => {
  const bot = await startBot({ mode: "http" });
  const type = "application/json";
  const challenge = JSON.stringify({ type: "url_verification", challenge: "abc" });
  expect((await sendSigned(bot, challenge, { type })).body).toEqual({ challenge: "abc" });
  for (const request of [sendSigned(bot, "{", { type }), sendSigned(bot, "payload=null")]) {
    expect(await request).toMatchObject(problem(400, "invalid_request"));
  }
});

test("in Socket Mode there is no route for Slack's requests, even with a signing secret set", async () => {
  const bot = await startBot({ settings: { slack: { signingSecret: "secret" } } });
  const { card } = await bot.ask();
  const click = JSON.stringify(clickOn(bot, card));
  expect((await sendSigned(bot, click, { secret: "secret", type: "application/json" })).status).toBe(404);
});

test.each(["socket", "http"])(
  "by %s, an unknown action or payload is acknowledged and logged",
  async (mode) => {
    const bot = await startBot({ mode });
    const { item, card } = await bot.ask();
    const click = clickOn(bot, card, { action_id: "askwire9:answer:approved" });
    for (const payload of [
      click,
      { type: "shortcut", callback_id: "new", user: click.user, team: click.team },
    ]) {
      expect(await bot.slack.send("interactive", payload)).toMatchObject({ acked: true });
    }
    expect(bot.logs.filter(({ msg }) => msg.startsWith("ignored an unknown"))).toMatchObject([
      { actionId: "askwire9:answer:approved" },
      { type: "shortcut" },
    ]);
    expect((await bot.read(item)).status).toBe("open");
  },
);

test("a NUL typed into a modal is refused beside its field", async () => {
  const bot = await startBot();
  const { card } = await bot.ask({ response: { type: "text" } });
  await bot.slack.as("U1").open(card, "Reply");
  expect(await bot.slack.as("U1").submit("a\0b")).toMatchObject({ outcome: "errors" });
});
