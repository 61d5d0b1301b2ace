import { postOrSpool } from "../client/spool.ts";
import type { Post } from "../wire/post.ts";
import { type Connection, count } from "./connection.ts";
import { print, printAsJson, say } from "./terminal.ts";

export const SPOOL_HELP = `
Prints the item's id. With the server out of reach, it is written to askwire-inbox/ instead
and the exit code is still 0; the next command that connects posts it.`;

export async function postAndReport({ api, settings, drain }: Connection, post: Post, json?: boolean) {
  await drain();
  const result = await postOrSpool(api, settings, post);
  const { masked } = result.spooled ? result : result.item;
  if (masked) say(`Masked ${count(masked, "credential")}.`);
  if (result.spooled)
    say(`${result.why} Spooled to ${result.path}; the next command that connects will post it.`);
  if (json) printAsJson(result.spooled ? result : result.item);
  else if (!result.spooled) print(result.item.id);
}
