// Compiled by package.test.ts, and never run.
import { Inbox } from "askwire/client";

const inbox = new Inbox();

const approval = await inbox.ask({ title: "Deploy?", response: { type: "approval" } });
console.log(approval.answer?.reply satisfies "approved" | "declined" | undefined);
// @ts-expect-error Only an answered ask is sure to have an answer.
console.log(approval.answer.reply);

const choice = await inbox.ask({
  title: "Where?",
  blocks: [{ type: "markdown", text: "Both have room." }],
  response: { type: "choice", options: [{ label: "eu" }, { label: "us", detail: "Cheaper" }] },
});
if (choice.answer?.reply === "chose") {
  console.log(choice.answer.choices[0] satisfies "eu" | "us");
  // @ts-expect-error It is not an option.
  console.log(choice.answer.choices[0] === "asia");
} else console.log(choice.answer?.note satisfies string | undefined);

const form = await inbox.ask({
  title: "Scale?",
  response: {
    type: "form",
    fields: [
      { type: "number", label: "Replicas", required: true },
      { type: "select", label: "Region", options: ["eu", "us"] },
      { type: "boolean", label: "Canary" },
    ],
  },
});
if (form.status === "answered") {
  console.log(form.answer.fields satisfies { Replicas: number; Region?: "eu" | "us"; Canary: boolean });
  // @ts-expect-error It was not required.
  console.log(form.answer.fields.Region satisfies string);
  // @ts-expect-error The form has no such field.
  console.log(form.answer.fields.Zone);
}

for await (const delivery of inbox.deliveries()) {
  if (delivery.type === "item.answered")
    console.log(delivery.data.answer.by[0]?.id satisfies string | undefined);
}
