import { type Command, Option } from "commander";
import { freshKey } from "../client/api.ts";
import type { Post } from "../wire/post.ts";
import { SESSION_OPTION } from "./connection.ts";
import { duration, list, wholeNumber } from "./option-types.ts";

export interface ItemOptions extends Pick<
  Post,
  "inbox" | "session" | "responders" | "notify" | "priority" | "quorum" | "requester"
> {
  key?: string;
  body?: string;
  expires?: number;
  json?: boolean;
}

/** The options that `ask` and `notify` share. */
export const withItemOptions = (command: Command) =>
  command
    .option("--body <markdown>", "what the card shows under the title")
    .option("--key <key>", "revise the card that has this key (default: a new card)")
    .option("--expires <duration>", "such as 45s, 30m, 2h or 7d", duration)
    .option("--inbox <name>", "where to post (default: the agent's first)")
    .option(...SESSION_OPTION)
    .option("--responders <ids>", "only these Slack users or groups, or `owner`, may answer", list)
    .option("--quorum <n>", "how many must approve or acknowledge, or `all`", (text) =>
      text === "all" ? text : wholeNumber(text),
    )
    .option("--notify <ids>", "Slack users or groups to mention", list)
    .addOption(new Option("--priority <level>", "how urgent it is").choices(["low", "normal", "urgent"]))
    .option("--json", "print JSON");

export function postOf(kind: string, title: string, response: Post["response"], options: ItemOptions): Post {
  const {
    key = freshKey(kind),
    body,
    expires,
    inbox,
    session,
    responders,
    quorum,
    requester,
    notify,
    priority,
  } = options;
  const blocks: Post["blocks"] = body?.trim() ? [{ type: "markdown", text: body }] : undefined;
  return {
    key,
    title,
    blocks,
    response,
    inbox,
    session,
    responders,
    quorum,
    requester,
    notify,
    priority,
    expiresInSeconds: expires,
  };
}

/** For an option that may be given many times, each value whole. */
export const each = (text: string, earlier: string[] = []) => [...earlier, text];
