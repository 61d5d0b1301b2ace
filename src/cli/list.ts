import type { Command } from "commander";
import { everyItem } from "../client/api.ts";
import { drainBeforeRead } from "../client/drain.ts";
import { describeUnposted, withoutOutdated } from "../client/unposted.ts";
import { DEFAULT_INBOX } from "../wire/bounds.ts";
import type { Item } from "../wire/item.ts";
import { connected } from "./connection.ts";
import { oneLine, print, printAsJson, say } from "./terminal.ts";

interface Options {
  open?: boolean;
  session?: string;
  inbox?: string;
  json?: boolean;
}

const PERSON_TOKEN = "awp_";
const HEADINGS = ["ID", "REV", "STATUS", "ASKS", "KEY", "TITLE"];

export function define(command: Command) {
  command
    .option("--open", "leave out settled items")
    .option("--session <name>", "this session's items, or '*' for all (default: ASKWIRE_SESSION, or default)")
    .option("--inbox <name>", "only this inbox's items (with a person's token, default: default)")
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      "\nAn agent's token lists its own items. A person's token lists those of every agent in an inbox.",
    )
    .action(({ open, session, inbox, json }: Options) =>
      connected({}, async ({ api, settings, drain }) => {
        const isPerson = settings.token.startsWith(PERSON_TOKEN);
        if (!isPerson) await drainBeforeRead(api, drain, { failFast: true });
        const listed = await everyItem((page) =>
          isPerson
            ? api.inboxItems(inbox ?? DEFAULT_INBOX, { page }, { failFast: true })
            : api.items(
                { session: session || settings.session, status: open ? "open" : undefined, page },
                { failFast: true },
              ),
        );
        const unposted = isPerson ? [] : withoutOutdated(settings, listed).unposted;
        for (const each of unposted) say(describeUnposted(each));
        const outdated = new Set(unposted.map(({ earlier }) => earlier));
        // An outdated one that is open has no answer to mistake, and its card may need closing.
        const items = listed.filter(
          (item) =>
            (item.status === "open" || !(open || outdated.has(item))) && (!inbox || item.inbox === inbox),
        );
        if (json) printAsJson({ items });
        else if (items.length === 0) say(open ? "No open items." : "No items.");
        else print(table(items.map(rowOf)));
      }),
    );
}

function rowOf({ id, revision, status, answer, response, card, key, title }: Item) {
  const state =
    status === "answered"
      ? answer?.reply
      : status === "open" && card.state === "failed"
        ? "not-shown"
        : status;
  return [id, String(revision), state ?? status, response.type, key, title].map(oneLine);
}

/** Aligned for a person, and split by tabs for a program. */
function table(rows: string[][]) {
  if (!process.stdout.isTTY) return rows.map((row) => row.join("\t")).join("\n");
  const all = [HEADINGS, ...rows];
  const widths = HEADINGS.map((_, column) =>
    all.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return all
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
