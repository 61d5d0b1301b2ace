import type { Readable } from "./visible-text.ts";

const MARKED = /<(?:@|!subteam\^|!(?=here|channel|everyone))(\w+)(?:\|[^>]*)?>/g;
export const BARE_BROADCAST = /(?<![\w<])@(here|channel|everyone)\b/g;

/** Whom this would notify: user ids, user-group ids, `here`, `channel` and `everyone`, each once. */
export function pingsOf({ text = "", blocks = [] }: Readable): string[] {
  return [...new Set([...found(text, MARKED), ...pingsWithin(blocks)])];
}

function pingsWithin(node: unknown): string[] {
  if (typeof node !== "object" || !node) return [];
  const { type, text, verbatim, user_id, usergroup_id, range } = node as Record<string, unknown>;
  if (type === "user" || type === "usergroup" || type === "broadcast") {
    return [String(user_id ?? usergroup_id ?? range)];
  }
  if (type !== "mrkdwn" && type !== "markdown") return Object.values(node).flatMap(pingsWithin);
  const bare = type === "mrkdwn" && !verbatim ? found(String(text), BARE_BROADCAST) : [];
  return [...found(String(text), MARKED), ...bare];
}

function found(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].flatMap((match) => match[1] ?? []);
}
