import { post } from "../../src/wire/post.ts";

export const NOW = Date.UTC(2027, 0, 4, 9, 30);
export const DEVELOPER = { id: "U0DEV" };
export const REVIEWER = { id: "U0REV" };

export const markdown = (text) => ({ type: "markdown", text });

/** A view of an item that the wire accepts. */
export function viewOf(fields = {}, more = {}) {
  const { key: _key, ...content } = post.parse({
    key: "k",
    title: "Deploy?",
    response: { type: "approval" },
    ...fields,
  });
  return {
    id: "item1",
    revision: 1,
    round: "round1",
    content: { needsReply: content.response.type !== "none", ...content },
    masked: 0,
    agent: "release-bot",
    session: { name: "default", state: "running" },
    postedAt: NOW - 5 * 60_000,
    mentions: [],
    quorum: 1,
    votes: [],
    awaited: [],
    standing: { status: "open" },
    ...more,
  };
}

export const answered = (reply, handoff = { state: "received" }, more = {}) => ({
  status: "answered",
  answer: { ...reply, by: [DEVELOPER] },
  via: "button",
  at: NOW,
  handoff,
  canUndo: ["held", "waiting", "retrying", "session-ended"].includes(handoff.state),
  ...more,
});

export const HELD = { state: "held", until: NOW + 10_000 };

export const standingsWith = (reply) => ({
  open: { status: "open" },
  undone: { status: "open", reopened: { cause: "undone", by: DEVELOPER } },
  undeliverable: { status: "open", reopened: { cause: "undeliverable", error: "connection refused" } },
  held: answered(reply, HELD),
  waiting: answered(reply, { state: "waiting" }, { via: "thread" }),
  sent: answered(reply, { state: "sent" }, { via: "token" }),
  retrying: answered(reply, { state: "retrying", error: "connection refused" }),
  unconfirmed: answered(reply, { state: "unconfirmed", error: "timed out" }),
  "session-ended": answered(reply, { state: "session-ended" }, { via: "home" }),
  received: answered(reply),
  closed: { status: "closed", reason: "No longer needed." },
  expired: { status: "expired" },
});

export const TOO_LONG = [markdown("word ".repeat(1600)), markdown(`${"more ".repeat(1500)}THE END`)];

export const watchers = (count) =>
  Array.from({ length: count }, (_, index) => ({ id: `U${String(index).padStart(10, "0")}`, counts: true }));

/** One item of each response type, with an answer to it. */
export const SAMPLES = {
  approval: {
    item: {
      title: "Deploy api 4.2 to production?",
      blocks: [
        markdown(
          "All **214** tests pass, and staging has been quiet for an hour. See the [release notes](https://github.com/acme/api/releases).",
        ),
        {
          type: "diff",
          text: "--- a/deploy.yml\n+++ b/deploy.yml\n@@ -1,2 +1,2 @@\n-image: api:4.1\n+image: api:4.2\n replicas: 6",
        },
      ],
      response: { type: "approval" },
    },
    reply: { reply: "approved", note: "Watch the error rate." },
  },
  task: {
    item: {
      title: "Add the DNS record for status.acme.dev",
      blocks: [markdown("1. Open the DNS console\n2. Add a `CNAME` to `edge.acme.dev`")],
      response: { type: "task" },
    },
    reply: { reply: "not-done", note: "I have no access." },
  },
  choice: {
    item: {
      title: "Which database should the cache use?",
      response: {
        type: "choice",
        options: [{ label: "Postgres" }, { label: "Redis" }],
        recommended: "Postgres",
      },
    },
    reply: { reply: "chose", choices: ["Redis"] },
  },
  "long-choice": {
    item: {
      title: "How should the migration run?",
      response: {
        type: "choice",
        options: [
          { label: "Online, in batches of 10,000 rows", detail: "About 3 hours, with no downtime." },
          { label: "In Sunday's maintenance window", detail: "12 minutes of downtime." },
        ],
        recommended: "Online, in batches of 10,000 rows",
      },
    },
    reply: { reply: "answered", note: "Neither: wait for the new cluster." },
  },
  "multiple-choice": {
    item: {
      title: "Which regions get the canary?",
      response: {
        type: "choice",
        multiple: true,
        options: [{ label: "eu-west" }, { label: "us-east" }, { label: "ap-south" }],
      },
    },
    reply: { reply: "chose", choices: ["eu-west", "ap-south"] },
  },
  text: {
    item: {
      title: "What should the release be called?",
      response: { type: "text", placeholder: "One or two words" },
    },
    reply: { reply: "answered", note: "Quiet Harbour" },
  },
  form: {
    item: {
      title: "Set up the load test",
      response: {
        type: "form",
        fields: [
          { type: "text", label: "Target", required: true },
          { type: "number", label: "Users", default: 50 },
          { type: "select", label: "Region", options: ["eu-west", "us-east"], default: "us-east" },
          { type: "boolean", label: "Record traces", required: true },
        ],
      },
    },
    reply: {
      reply: "submitted",
      values: [
        { label: "Target", value: "checkout" },
        { label: "Users", value: 200 },
        { label: "Region", value: "eu-west" },
        { label: "Record traces", value: false },
      ],
    },
  },
  none: {
    item: {
      title: "The nightly backup finished",
      blocks: [markdown("412 GB in 38 minutes.")],
      response: { type: "none" },
    },
    reply: { reply: "acknowledged" },
  },
};
