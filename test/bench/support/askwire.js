import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { request } from "undici";
import { fromRoot, startProcess } from "./processes.js";

export const ASKWIRE = fromRoot("dist/src/cli/main.js");
const { scripts } = JSON.parse(readFileSync(fromRoot("package.json"), "utf8"));
const START_FLAGS = scripts.start.split(" ").filter((word) => word.startsWith("--"));

/** `call("POST /v1/items", body)` gives the reply's JSON, and throws on any refusal. */
export const clientOf = (url, token) => async (route, sent) => {
  const [method, path] = route.split(" ");
  const isJson = sent !== undefined && !Buffer.isBuffer(sent);
  const { statusCode, headers, body } = await request(url + path, {
    method,
    headers: {
      authorization: `Bearer ${token}`,
      ...(sent && { "content-type": isJson ? "application/json" : "application/octet-stream" }),
    },
    body: isJson ? JSON.stringify(sent) : sent,
  });
  const text = await body.text();
  if (statusCode >= 300) throw new Error(`${route} answered ${statusCode}: ${text.slice(0, 300)}`);
  return text && headers["content-type"]?.includes("json") ? JSON.parse(text) : text;
};

/** The built server as `npm start` runs it, with the inbox `default` on C1 and the agent `bench`. No `databaseUrl`: embedded. */
export async function startAskwire(options, { slack, databaseUrl, webhookUrl, socket, pace, rules, heapMb }) {
  const adminToken = randomUUID();
  const profiling = options.profile ? ["--cpu-prof", "--cpu-prof-dir", options.profile] : [];
  const server = await startProcess(options.node, [...profiling, ...START_FLAGS, ASKWIRE, "serve"], {
    DATABASE_URL: databaseUrl,
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    ...(socket ? { SLACK_APP_TOKEN: slack.appToken } : { SLACK_SIGNING_SECRET: slack.signingSecret }),
    ASKWIRE_ADMIN_TOKEN: adminToken,
    ASKWIRE_SLACK_PACE: pace ? "on" : "off",
    ASKWIRE_WEBHOOK_ALLOW: "127.0.0.1/32",
    LOG_LEVEL: "info",
    NODE_OPTIONS: heapMb && `--max-old-space-size=${heapMb}`,
  });
  const admin = clientOf(server.url, adminToken);
  await admin("PUT /v1/admin/inboxes/default", {
    channel: "C1",
    undoSeconds: 0,
    postsPerMinute: 10_000_000,
    ...rules,
  });
  const { token, webhookSecret } = await admin("POST /v1/admin/agents", { name: "bench", webhookUrl });
  return { ...server, adminToken, admin, token, agent: clientOf(server.url, token), webhookSecret };
}
