import type { Command } from "commander";
import type { Agent, AgentPatch, AgentSecrets } from "../wire/agent.ts";
import { callAdmin, printJson } from "./admin-api.ts";
import { duration, list, unsetting } from "./option-types.ts";

const pathOf = (name: string) => `agents/${encodeURIComponent(name)}`;

const withSettings = (command: Command) =>
  command
    .option("--owner <user id>", "the Slack user whom `owner` means in an item's responders")
    .option("--inboxes <names>", "where it may post; the first is its default", list)
    .option("--webhook-url <url>", "where its deliveries are pushed");

function printSecrets(secrets: AgentSecrets, json?: boolean) {
  if (json) return printJson(secrets);
  console.error(`The secrets of ${secrets.name}. They are shown only now.`);
  console.log(`ASKWIRE_TOKEN=${secrets.token}\nASKWIRE_WEBHOOK_SECRET=${secrets.webhookSecret}`);
}

export function define(command: Command) {
  command
    .command("list")
    .description("list the agents and their inboxes")
    .option("--json", "print JSON")
    .action(async ({ json }: { json?: boolean }) => {
      const listed = await callAdmin<{ agents: Agent[] }>("GET", "agents");
      if (json) printJson(listed);
      else
        for (const { name, inboxes, owner } of listed.agents)
          console.log([name, inboxes.join(","), owner].join("\t"));
    });

  withSettings(command.command("add <name>").description("create an agent and print its token"))
    .option("--json", "print JSON")
    .action(async (name: string, { json, ...settings }: AgentPatch & { json?: boolean }) =>
      printSecrets(await callAdmin("POST", "agents", { name, ...settings }), json),
    );

  withSettings(command.command("set <name>").description("change the settings that you name"))
    .option("--unset <settings>", "remove owner or webhook-url", list)
    .action(async (name: string, { unset, ...settings }: AgentPatch & { unset?: string[] }) =>
      printJson(await callAdmin("PATCH", pathOf(name), { ...unsetting(unset), ...settings })),
    );

  command
    .command("rotate <name>")
    .description("replace an agent's token and webhook secret")
    .option(
      "--overlap <duration>",
      "how long the old ones keep working (default: 1h; after a leak, give 0)",
      duration,
    )
    .option("--json", "print JSON")
    .action(async (name: string, { overlap, json }: { overlap?: number; json?: boolean }) =>
      printSecrets(await callAdmin("POST", `${pathOf(name)}/rotate`, { overlapSeconds: overlap }), json),
    );

  command
    .command("delete <name>")
    .description("revoke an agent at once, and close its open items")
    .action(async (name: string) => {
      await callAdmin("DELETE", pathOf(name));
      console.log(`Revoked the agent ${name}.`);
    });
}
