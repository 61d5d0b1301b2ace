import { z } from "zod";
import { MAX } from "./bounds.ts";
import { planText } from "./start.ts";
import { seconds, userOrGroupId, words } from "./text.ts";

const people = (max: number) =>
  z.array(userOrGroupId).min(1, "must name at least one person or group, or be left out").max(max);

const ruleShape = {
  channel: z
    .string()
    .regex(
      /^[CGUW][A-Z0-9]{1,30}$/,
      "must be a Slack channel id (C…), or a user id (U…) for a DM; not a name",
    ),
  responders: people(MAX.people).describe("Default: full members of the workspace."),
  quorum: z.int().min(1).max(MAX.people).describe("How many different people must approve."),
  undoSeconds: z.int().min(0).max(300).describe("How long an answer is held back."),
  retrySeconds: z.int().min(0).max(MAX.seconds).describe("How long a webhook is retried."),
  maxOpen: z.int().min(1).max(10_000_000).describe("Open items that need a reply, per session."),
  postsPerMinute: z.int().min(1).max(10_000_000).describe("Per agent."),
  notify: z.array(userOrGroupId).max(MAX.notify).describe("Mentioned on every ask."),
  mayNotify: z.array(userOrGroupId).max(MAX.people).describe("Groups that agents may mention."),
  remindAfterSeconds: seconds,
  escalate: z.strictObject({ afterSeconds: seconds, to: people(MAX.notify) }),
  starters: z.array(userOrGroupId).max(MAX.people).describe("Who may start an agent here. Default: nobody."),
  plan: planText.describe("Markdown. The first message of a session started without a task."),
  repository: words(MAX.path).describe("Passed to started sessions."),
  retentionDays: z.int().min(1).max(36_500).describe("How long settled items are kept. Default: for ever."),
};

export const DEFAULT_RULES = {
  quorum: 1,
  undoSeconds: 10,
  retrySeconds: 86_400,
  maxOpen: 20,
  postsPerMinute: 600,
};

export const inboxSettings = z.strictObject(ruleShape).partial().required({ channel: true });
export type InboxSettings = z.infer<typeof inboxSettings>;

/** An inbox's settings with every default filled in. The plan is large, and is read apart. */
export type InboxRules = Omit<InboxSettings, "plan"> & typeof DEFAULT_RULES;

type Removable<Shape extends z.ZodRawShape> = { [Rule in keyof Shape]: z.ZodNullable<Shape[Rule]> };
// Object.fromEntries forgets which schema belongs to which key.
const removableShape = Object.fromEntries(
  Object.entries(ruleShape).map(([rule, schema]) => [rule, schema.nullable()]),
) as Removable<typeof ruleShape>;

/** Null puts a rule back to its default. */
export const inboxPatch = z.strictObject({ ...removableShape, channel: ruleShape.channel }).partial();
export type InboxPatch = z.infer<typeof inboxPatch>;

export const inbox = z.object({ name: z.string(), ...inboxSettings.shape });
export type Inbox = z.infer<typeof inbox>;

export const inboxList = z.object({ inboxes: z.array(inbox) });
