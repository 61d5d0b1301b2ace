import { readFileSync } from "node:fs";
import type { Command } from "commander";
import type { Inbox, InboxPatch } from "../wire/inbox.ts";
import { AdminRefused, callAdmin, printJson } from "./admin-api.ts";
import { duration, list, unsetting, wholeNumber } from "./option-types.ts";

type SetOptions = InboxPatch & { escalateAfterSeconds?: number; escalateTo?: string[]; unset?: string[] };

const utf8 = new TextDecoder("utf-8", { fatal: true });

const pathOf = (name: string) => `inboxes/${encodeURIComponent(name)}`;

export function define(command: Command) {
  command
    .command("list")
    .description("list the inboxes and their conversations")
    .option("--json", "print every rule, as JSON")
    .action(async ({ json }: { json?: boolean }) => {
      const listed = await callAdmin<{ inboxes: Inbox[] }>("GET", "inboxes");
      if (json) printJson(listed);
      else for (const { name, channel } of listed.inboxes) console.log(`${name}\t${channel}`);
    });

  command
    .command("show <name>")
    .description("print an inbox's rules")
    .action(async (name: string) => printJson(await callAdmin("GET", pathOf(name))));

  command
    .command("set <name>")
    .description("create an inbox, or change the rules that you name")
    .option("--channel <id>", "a channel id, or a user id for a DM; needed to create it")
    .option("--responders <ids>", "users and groups who may answer (default: full members)", list)
    .option("--quorum <n>", "how many people must approve", wholeNumber)
    .option("--undo-seconds <duration>", "how long an answer is held back", duration)
    .option("--retry-seconds <duration>", "how long a webhook is retried", duration)
    .option("--max-open <n>", "open items that need a reply, per session", wholeNumber)
    .option("--posts-per-minute <n>", "per agent", wholeNumber)
    .option("--notify <ids>", "users and groups to mention on every ask", list)
    .option("--may-notify <ids>", "groups that agents may mention", list)
    .option("--remind-after-seconds <duration>", "remind once in the thread", duration)
    .option("--escalate-after-seconds <duration>", "mention other people; needs --escalate-to", duration)
    .option("--escalate-to <ids>", "users and groups to escalate to", list)
    .option("--starters <ids>", "users and groups who may start agents (default: nobody)", list)
    .option("--repository <name>", "passed to started sessions")
    .option("--plan <file>", "a Markdown file to start sessions on, or - for stdin", (path) =>
      utf8.decode(readFileSync(path === "-" ? 0 : path)),
    )
    .option("--retention-days <n>", "how long settled items are kept (default: for ever)", wholeNumber)
    .option("--unset <rules>", "put these rules back to their defaults", list)
    .action(
      async (
        name: string,
        { escalateAfterSeconds: afterSeconds, escalateTo: to, unset, ...rules }: SetOptions,
      ) => {
        const named = {
          ...rules,
          ...((afterSeconds ?? to) !== undefined && { escalate: { afterSeconds, to } }),
        };
        const saved = await callAdmin("PATCH", pathOf(name), { ...unsetting(unset), ...named }).catch(
          (error: unknown) => {
            if (error instanceof AdminRefused && error.status === 404)
              return callAdmin("PUT", pathOf(name), named);
            throw error;
          },
        );
        printJson(saved);
      },
    );

  command
    .command("plan <name>")
    .description("print an inbox's plan, as agents have left it")
    .action(async (name: string) => {
      const { plan } = await callAdmin<Inbox>("GET", pathOf(name));
      if (plan === undefined)
        throw new Error(`The inbox ${name} has no plan. Set one with: inbox set ${name} --plan FILE`);
      // Agents write it, so a terminal gets none of its control characters.
      process.stdout.write(process.stdout.isTTY ? plan.replace(/[^\P{Cc}\n\t]/gu, "") : plan);
    });

  command
    .command("delete <name>")
    .description("delete an inbox with its items, plan and tasks")
    .requiredOption("--yes", "confirm: this cannot be undone")
    .action(async (name: string) => {
      await callAdmin("DELETE", pathOf(name));
      console.log(`Deleted the inbox ${name}.`);
    });
}
