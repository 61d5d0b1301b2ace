import type { Command } from "commander";
import { findItem } from "../client/close.ts";
import { drainBeforeRead } from "../client/drain.ts";
import { describeUnposted, withoutOutdated } from "../client/unposted.ts";
import { connected, EXIT, SESSION_OPTION } from "./connection.ts";
import { duration, wholeNumber } from "./option-types.ts";
import { say, withProgress } from "./terminal.ts";
import { EXIT_CODES_HELP, reportOutcome, watchWait, withHelpAsUsage } from "./waiting.ts";

interface Options {
  revision?: number;
  timeout?: number;
  session?: string;
  json?: boolean;
}

export function define(command: Command) {
  withHelpAsUsage(command)
    .argument("<item>", "its id, or its key")
    .option(
      "--revision <n>",
      "take only this revision's answer (default: the one that stands now)",
      wholeNumber,
    )
    .option("--timeout <duration>", "give up after this long, and leave the card open", duration)
    .option(...SESSION_OPTION)
    .option("--json", "print JSON")
    .addHelpText(
      "after",
      `${EXIT_CODES_HELP}\n  6  still open after --timeout\n\nCtrl-C leaves the card open.`,
    )
    .action((idOrKey: string, { revision, timeout, session, json }: Options) =>
      connected({ session }, async ({ api, settings, drain }) => {
        await (revision === undefined ? drainBeforeRead(api, drain, { failFast: true }) : drain());
        const item = await findItem(api, idOrKey, settings.session, { failFast: true, revision });
        const [unposted] = withoutOutdated(settings, [item]).unposted;
        if (unposted && revision === undefined) {
          say(describeUnposted(unposted));
          say(`To wait on ${JSON.stringify(item.title)} instead, add --revision ${item.revision}.`);
          return EXIT.noAnswer;
        }
        const { describe, ...watchers } = watchWait("Ctrl-C leaves the card open.");
        const standing = await withProgress(describe, () =>
          api.waitForOutcome(item.id, revision ?? item.revision, { ...watchers, seconds: timeout }),
        );
        return reportOutcome(standing, json);
      }),
    );
}
