import type { Command } from "commander";
import { connected } from "./connection.ts";
import { type ItemOptions, postOf, withItemOptions } from "./item-options.ts";
import { postAndReport, SPOOL_HELP } from "./posting.ts";

export function define(command: Command) {
  withItemOptions(command.argument("<title>", "the news, in one line"))
    .addHelpText(
      "after",
      `${SPOOL_HELP}\n\nExample:\n  askwire notify "Backup finished" --key backup --body "Took **4 minutes**."`,
    )
    .action((title: string, options: ItemOptions) =>
      connected({ session: options.session }, (connection) => {
        const notice = postOf(
          "notice",
          title,
          { type: "none" },
          { ...options, session: connection.settings.session },
        );
        return postAndReport(connection, notice, options.json);
      }),
    );
}
