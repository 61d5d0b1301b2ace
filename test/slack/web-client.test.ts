import { WebAPIRateLimitedError, WebClient } from "@slack/web-api";
import { expect, test } from "vitest";
import { slackLogger } from "../../src/slack/client.ts";
import { failureOf } from "../../src/slack/failures.ts";
import { QuickWebClient } from "../../src/slack/web-client.ts";

const CARD = {
  channel: "C1",
  text: "a + b & c = 100% 🚀\n<é>",
  blocks: [{ type: "section", text: { type: "plain_text", text: 'say "hi" \\ \ud83d' } }],
  thread_ts: undefined,
  link_names: false,
};

async function post(Client, answer) {
  const seen = { warnings: [] };
  const client = new Client("xoxb-test", {
    slackApiUrl: "http://127.0.0.1/api/",
    retryConfig: { retries: 0 },
    logger: slackLogger({ warn: (line) => seen.warnings.push(line), error() {} }),
    async fetch(url, { headers, body }) {
      const sent = new Headers(headers);
      seen.request = [url, sent.get("authorization"), sent.get("content-type"), body];
      return answer();
    },
  });
  seen.outcome = await client.chat.postMessage(CARD).then(({ ts }) => ts, failureOf);
  return seen;
}

test.each([
  ["a success", () => Response.json({ ok: true, ts: "1.2" })],
  ["a refusal", () => Response.json({ ok: false, error: "invalid_blocks" })],
  ["a page that is not JSON", () => new Response("<html>Sign in</html>")],
  ["a 503", () => new Response("", { status: 503 })],
  ["a 429", () => Promise.reject(new WebAPIRateLimitedError(3))],
  ["no connection", () => Promise.reject(Object.assign(new Error("no"), { code: "ECONNREFUSED" }))],
])("a card is sent, and %s is read, just as Slack's own client does it", async (_name, answer) => {
  const [ours, theirs] = [await post(QuickWebClient, answer), await post(WebClient, answer)];
  expect(ours.request).toEqual(theirs.request);
  expect(ours.outcome).toBeDefined();
  expect(ours.outcome).toEqual(theirs.outcome);
});

test("what Slack says is wrong with a card is logged", async () => {
  const messages = ["[ERROR] too long [json-pointer:/blocks/0]"];
  const refusal = { ok: false, error: "invalid_blocks", response_metadata: { messages } };
  expect((await post(QuickWebClient, () => Response.json(refusal))).warnings).toEqual(messages);
});

test("a link that a Slack Connect channel blocks is the content's fault, and is not tried for ever", async () => {
  const refusal = { ok: false, error: "slack_connect_file_link_sharing_blocked" };
  expect((await post(QuickWebClient, () => Response.json(refusal))).outcome.kind).toBe("content");
});
