import type { Command } from "commander";
import { closeItem } from "../client/close.ts";
import { connected, SESSION_OPTION } from "./connection.ts";
import { wholeNumber } from "./option-types.ts";
import { printAsJson, say } from "./terminal.ts";

interface Options {
  reason: string;
  revision?: number;
  session?: string;
  json?: boolean;
}

export function define(command: Command) {
  command
    .argument("<item>", "its id, or its key; a key also finds an item that is still in the spool")
    .option("--reason <text>", "what the card says", "No longer needed.")
    .option("--revision <n>", "close only if the item stands at this revision", wholeNumber)
    .option(...SESSION_OPTION)
    .option("--json", "print JSON")
    .action((idOrKey: string, { reason, revision, session, json }: Options) =>
      connected({ session }, async ({ api, settings, drain }) => {
        const { item, withdrawn, offline } = await closeItem(api, settings, idOrKey, { reason, revision });
        for (const path of withdrawn) say(`Closed ${path}, which will not be posted.`);
        if (item)
          say(item.status === "closed" ? `Closed ${item.id}.` : `${item.id} had already ${item.status}.`);
        if (json) printAsJson(item ?? { withdrawn });
        if (offline)
          say("The server is out of reach. If it has a card under this key, close that once it is back.");
        else await drain();
      }),
    );
}
