const markdown = (...lines: string[]) => ({ type: "markdown", text: lines.join("\n") });

const MIGRATION_STEPS = Array.from({ length: 48 }, (_, index) => {
  const shard = String(index + 1).padStart(2, "0");
  return `${index + 1}. Copy \`orders_${shard}\` to the new cluster, compare row counts and checksums, then move its readers over. Writers follow once replication lag has stayed under a second for five minutes.`;
});

export interface Sample {
  label: string;
  hint: string;
  item: { title: string; blocks?: object[]; response: object; [field: string]: unknown };
}

/** The page's one-click asks: bodies for `POST /v1/items`, less their key and session. */
export const SAMPLES: Record<string, Sample> = {
  approval: {
    label: "Approval",
    hint: "Yes or no",
    item: {
      title: "Deploy api 4.2 to production?",
      blocks: [
        markdown("All **214** tests pass, and staging has run this build for 3 hours."),
        { type: "link", label: "Release notes", url: "https://example.com/api/releases/4.2" },
      ],
      response: { type: "approval" },
    },
  },
  choice: {
    label: "Choice",
    hint: "Pick one",
    item: {
      title: "Where should sessions be stored?",
      blocks: [markdown("Sessions are lost on each restart. I need a store before I go on with sign-in.")],
      response: {
        type: "choice",
        recommended: "Postgres",
        options: [
          { label: "Postgres", detail: "Already running. Adds one query to each request." },
          { label: "Redis", detail: "Faster, but one more service to operate." },
          { label: "Signed cookies", detail: "No store at all, but a session cannot be revoked." },
        ],
      },
    },
  },
  multiple: {
    label: "Multi-choice",
    hint: "Pick several",
    item: {
      title: "Which regions get the new search first?",
      response: {
        type: "choice",
        multiple: true,
        options: ["Europe", "North America", "South America", "Asia Pacific"].map((label) => ({ label })),
      },
    },
  },
  text: {
    label: "Question",
    hint: "Own words",
    item: {
      title: "What should the maintenance banner say?",
      blocks: [markdown("Billing is read-only on Sunday from 02:00 to 03:00 UTC.")],
      response: { type: "text", placeholder: "One sentence for customers" },
    },
  },
  task: {
    label: "Task",
    hint: "A manual step",
    item: {
      title: "Add a DNS record for status.example.com",
      blocks: [
        markdown("I have no access to the registrar. Please add this, and I will request the certificate."),
        { type: "code", text: "status  300  IN  CNAME  pages.example.net." },
      ],
      response: { type: "task" },
    },
  },
  form: {
    label: "Form",
    hint: "Typed fields",
    item: {
      title: "Size the new worker pool",
      response: {
        type: "form",
        fields: [
          { type: "text", label: "Pool name", required: true },
          { type: "number", label: "Workers", required: true, default: 4 },
          { type: "select", label: "Machine", options: ["Small", "Medium", "Large"], default: "Medium" },
          { type: "boolean", label: "Scale automatically" },
        ],
      },
    },
  },
  notice: {
    label: "Notice",
    hint: "To acknowledge",
    item: {
      title: "Nightly dependency update merged",
      blocks: [
        markdown(
          "| Package | From | To |",
          "|---|--:|--:|",
          "| `router` | 5.1.0 | 5.2.1 |",
          "| `logger` | 9.4.2 | 9.5.0 |",
        ),
      ],
      response: { type: "none" },
      needsReply: true,
    },
  },
  review: {
    label: "Code review",
    hint: "With a diff",
    item: {
      title: "Merge the fix for double charges?",
      priority: "urgent",
      blocks: [
        markdown(
          "> A retry after a timeout charged the card again.",
          "",
          "- [x] Send an idempotency key with each charge",
          "- [ ] Refund the **3** affected orders",
        ),
        {
          type: "diff",
          text: [
            "--- a/src/billing/charge.ts",
            "+++ b/src/billing/charge.ts",
            "@@ -12,3 +12,3 @@",
            " export function charge(order: Order) {",
            "-  return gateway.charge(order.total);",
            "+  return gateway.charge(order.total, { key: order.id });",
            " }",
          ].join("\n"),
        },
      ],
      response: { type: "approval" },
    },
  },
  long: {
    label: "Long plan",
    hint: "Needs View all",
    item: {
      title: "Go ahead with the orders migration?",
      blocks: [
        markdown("## First night", "", ...MIGRATION_STEPS.slice(0, 24)),
        markdown("## Second night", "", ...MIGRATION_STEPS.slice(24)),
      ],
      response: { type: "approval" },
    },
  },
};
