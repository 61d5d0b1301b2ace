import { z } from "zod";
import { MAX } from "../../wire/bounds.ts";
import { Refusal } from "../../wire/refusals.ts";
import { planEdit } from "../../wire/start.ts";
import { someText, text } from "../../wire/text.ts";
import { type Call, defineTool, session } from "./tool.ts";

const NOT_OFFERED = new Refusal("forbidden", "This session does not have this tool.");

async function inboxOf({ api, session: name, signal }: Call) {
  const { brief, inbox } = await api.session(name, { signal });
  return (brief === "plan" && inbox) || NOT_OFFERED;
}

const readPlan = defineTool({
  name: "read_plan",
  description: "Read the plan that this session was started on, as it now stands, with its revision.",
  readOnly: true,
  input: z.strictObject({ session }),
  async run(_input, call) {
    const inbox = await inboxOf(call);
    if (inbox instanceof Refusal) return inbox;
    const plan = await call.api.plan(inbox, call.session, { signal: call.signal });
    return { message: `The plan stands at revision ${plan.revision}.`, ...plan };
  },
});

function replaced(plan: string, passage: string, by: string) {
  const at = plan.indexOf(passage);
  if (at >= 0 && at === plan.lastIndexOf(passage))
    return plan.slice(0, at) + by + plan.slice(at + passage.length);
  const fault =
    at < 0 ? "is not in the plan. Copy it exactly from read_plan" : "occurs more than once. Quote more";
  return new Refusal("invalid_request", `replace: ${fault}.`);
}

const editPlan = defineTool({
  name: "edit_plan",
  description:
    "Write into the plan each decision that settles how to build. An edit at a stale revision is refused: read the plan again, and redo it.",
  input: z.strictObject({
    revision: planEdit.shape.revision,
    replace: someText(MAX.plan).optional().describe("The one passage to replace. Left out: the whole plan."),
    text: text(MAX.plan).describe("What takes its place, in Markdown."),
    session,
  }),
  async run({ revision, replace, text: given }, call) {
    const { api, session: name, signal } = call;
    const inbox = await inboxOf(call);
    if (inbox instanceof Refusal) return inbox;
    let whole: string | Refusal = given;
    if (replace !== undefined) {
      const now = await api.plan(inbox, name, { signal });
      // At a stale revision the write below is refused, whatever it holds.
      whole = now.revision === revision ? replaced(now.text, replace, given) : now.text;
    }
    if (whole instanceof Refusal) return whole;
    const saved = await api.writePlan(inbox, name, { text: whole, revision }, { signal });
    return { message: `Saved. The plan stands at revision ${saved.revision}.`, revision: saved.revision };
  },
});

export const PLAN_TOOLS = [readPlan, editPlan];
