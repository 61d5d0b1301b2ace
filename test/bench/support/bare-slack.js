import { createHmac, randomUUID } from "node:crypto";
import { serveRaw } from "./raw-http.js";

const USER = { id: "U1", username: "developer", name: "developer", team_id: "T1" };
const FIXED_REPLIES = {
  "auth.test": { team_id: "T1", user_id: "UBOT", bot_id: "B1", user: "bot", url: "http://127.0.0.1/" },
  "users.info": { user: { ...USER, real_name: "Developer", profile: { display_name: "Developer" } } },
  "conversations.members": { members: [USER.id, "UBOT"] },
  "conversations.history": { messages: [] },
  "conversations.replies": { messages: [] },
};

/** Far quicker than URLSearchParams, and the load shares its cores with the server. */
function field(form, name) {
  const value = form.split("&").find((pair) => pair.startsWith(`${name}=`));
  return value && decodeURIComponent(value.slice(name.length + 1).replaceAll("+", " "));
}

/** A Slack that keeps nothing and checks no content. It tells `onPost` and `onUpdate` of each message. */
export async function startBareSlack() {
  const signingSecret = randomUUID();
  const firstSecond = Math.floor(Date.now() / 1000);
  let posts = 0;

  function answer(path, body) {
    const method = path.slice("/api/".length);
    slack.calls++;
    if (method !== "chat.postMessage" && method !== "chat.update") return FIXED_REPLIES[method];
    const ts = field(body, "ts") ?? `${firstSecond + ++posts}.000100`;
    const [channel, text, blocks] = ["channel", "text", "blocks"].map((name) => field(body, name));
    const message = { channel, ts, text, blocks };
    if (method === "chat.update") slack.onUpdate(message);
    else slack.onPost(message);
    return { channel: message.channel, ts, message: { ts } };
  }

  const url = await serveRaw((path, body) => JSON.stringify({ ok: true, ...answer(path, body) }));
  const slack = {
    apiUrl: `${url}/api/`,
    botToken: "xoxb-bench",
    signingSecret,
    calls: 0,
    onPost() {},
    onUpdate() {},

    /** The signed request that a press of this message's button makes. As in Slack, it carries the message. */
    click({ channel, ts, text, blocks: json }, label) {
      const blocks = JSON.parse(json);
      const isWanted = (element) => element.type === "button" && element.text.text === label;
      const block = blocks.find(({ type, elements }) => type === "actions" && elements.some(isWanted));
      if (!block) throw new Error(`The card has no ${label} button: ${json}`);
      const payload = {
        type: "block_actions",
        user: USER,
        team: { id: USER.team_id, domain: "bench" },
        api_app_id: "A1",
        trigger_id: `trigger.${ts}`,
        container: { type: "message", message_ts: ts, channel_id: channel, is_ephemeral: false },
        channel: { id: channel, name: "agents" },
        message: { type: "message", user: "UBOT", bot_id: "B1", ts, text, blocks },
        state: { values: {} },
        response_url: `${url}/response`,
        actions: [{ ...block.elements.find(isWanted), block_id: block.block_id ?? "b", action_ts: ts }],
      };
      const body = `payload=${encodeURIComponent(JSON.stringify(payload))}`;
      const now = Math.floor(Date.now() / 1000);
      const signature = createHmac("sha256", signingSecret).update(`v0:${now}:${body}`).digest("hex");
      const headers =
        "content-type: application/x-www-form-urlencoded\r\n" +
        `x-slack-request-timestamp: ${now}\r\nx-slack-signature: v0=${signature}\r\n`;
      return { headers, body };
    },
  };
  return slack;
}
