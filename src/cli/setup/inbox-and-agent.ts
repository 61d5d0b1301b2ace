import { Fault, type SlackChecks } from "../../slack/checks.ts";
import type { Agent, AgentSecrets } from "../../wire/agent.ts";
import { DEFAULT_INBOX, MAX } from "../../wire/bounds.ts";
import type { Inbox } from "../../wire/inbox.ts";
import { name as agentName } from "../../wire/text.ts";
import type { CallAdmin } from "../admin-api.ts";
import { currentSettings, keepSettings } from "../kept-settings.ts";
import { oneLine, print } from "../terminal.ts";
import type { Dialogue } from "./dialogue.ts";
import { slackIdIn } from "./pasted.ts";

async function findChannel(slack: SlackChecks, answer: string) {
  const given = slackIdIn(answer);
  if (/^D[A-Z0-9]+$/.test(given))
    return new Fault("That is the id of a DM.", "Give the person's member ID (U…) instead.");
  const id = /^[CGUW][A-Z0-9]+$/.test(given)
    ? given
    : await slack.channelNamed(given.replace(/^#/, "").toLowerCase());
  if (id instanceof Fault) return id;
  const name = await slack.conversation(id);
  return name instanceof Fault ? name : { id, name };
}

/** Makes the inbox `default`, or moves it and leaves its rules alone. Gives its conversation's name. */
export async function settleInbox(dialogue: Dialogue, slack: SlackChecks, admin: CallAdmin) {
  const { inboxes } = await admin<{ inboxes: Inbox[] }>("GET", "inboxes");
  const before = inboxes.find(({ name }) => name === DEFAULT_INBOX)?.channel;
  print("\n2. The channel");
  print(
    "   Type /invite @Askwire in the channel where agents should ask. For a DM, give a member ID instead.",
  );
  const channel = await dialogue.ask({
    label: "Channel (name, link or id)",
    offered: before ?? currentSettings().SLACK_CHANNEL,
    check: (answer) => findChannel(slack, answer),
  });
  if (channel.id !== before)
    await admin(before ? "PATCH" : "PUT", `inboxes/${DEFAULT_INBOX}`, { channel: channel.id });
  keepSettings({ SLACK_CHANNEL: channel.id });
  print(`   ✓ ${oneLine(channel.name)}`);
  return channel.name;
}

/** Gives the agent's token, unless it has one already and that is to stay. */
export async function settleAgent(dialogue: Dialogue, slack: SlackChecks, admin: CallAdmin) {
  const { agents } = await admin<{ agents: Agent[] }>("GET", "agents");
  print("\n3. The agent");
  const name = await dialogue.ask({
    label: "Its name",
    offered: agents[0]?.name ?? "my-agent",
    check: (answer) =>
      agentName.safeParse(answer).data ??
      new Fault(
        "That cannot be a name.",
        `Use up to ${MAX.name} lower-case letters, digits, ".", "_" and "-".`,
      ),
  });
  const before = agents.find((agent) => agent.name === name);

  print(
    "   Its owner answers its permission prompts. In Slack, open your profile, then ⋮ and Copy member ID.",
  );
  const owner = await dialogue.ask({
    label: "Owner's member ID",
    offered: before?.owner,
    async check(answer) {
      const id = slackIdIn(answer);
      const person = await slack.person(id);
      return person instanceof Fault ? person : { id, name: person };
    },
  });

  let secrets: AgentSecrets | undefined;
  if (before) {
    if (owner.id !== before.owner) await admin("PATCH", `agents/${name}`, { owner: owner.id });
    // Deleting an inbox takes it from its agents.
    if (before.inboxes.length === 0) await admin("PATCH", `agents/${name}`, { inboxes: [DEFAULT_INBOX] });
    const replaces = await dialogue.ask({
      label: "It has a token, which cannot be shown again. Replace it? The old one then ends in an hour",
      offered: "no",
      check: (answer) =>
        /^(y|yes|n|no)$/i.test(answer) ? /^y/i.test(answer) : new Fault("Answer yes or no.", ""),
    });
    if (replaces) secrets = await admin("POST", `agents/${name}/rotate`, {});
  } else secrets = await admin("POST", "agents", { name, owner: owner.id });
  print(`   ✓ ${name}, owned by ${oneLine(owner.name)}`);
  return { name, secrets };
}
