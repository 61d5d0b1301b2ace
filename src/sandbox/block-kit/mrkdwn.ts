import type { Inline } from "./rich-text.ts";

type Style = { bold?: true; italic?: true; strike?: true };

const EMPHASIS = { "*": "bold", _: "italic", "~": "strike" } as const;
const TOKEN =
  /```(?<fenced>[^]+?)```|`(?<code>[^`\n]+)`|<(?<angle>[^<>\n]+)>|(?<![\p{L}\p{N}])(?<mark>[*_~])(?<inner>(?:<[^<>\n]+>|[^\n<])+?)\k<mark>(?![\p{L}\p{N}])/gu;

/** Reads Slack's `mrkdwn` as the rich text that a client would show for it. */
export function parseMrkdwn(source: string, style: Style = {}): Inline[] {
  const inlines: Inline[] = [];
  const addText = (text: string, code?: true) => {
    if (text) inlines.push({ type: "text", text: decode(text), style: { ...style, code } });
  };
  let end = 0;
  for (const match of source.matchAll(TOKEN)) {
    const { fenced, code, angle, mark, inner = "" } = match.groups ?? {};
    addText(source.slice(end, match.index));
    end = match.index + match[0].length;
    if (angle) inlines.push(angleToken(angle, style));
    else if (mark === "*" || mark === "_" || mark === "~") {
      inlines.push(...parseMrkdwn(inner, { ...style, [EMPHASIS[mark]]: true }));
    } else addText(fenced ?? code ?? "", true);
  }
  addText(source.slice(end));
  return inlines;
}

function angleToken(token: string, style: Style): Inline {
  const [target = "", ...rest] = token.split("|");
  const label = decode(rest.join("|")) || undefined;
  const [command, argument = "", format = ""] = target.split("^");
  if (target.startsWith("@")) return { type: "user", user_id: target.slice(1), style };
  if (target.startsWith("#")) return { type: "channel", channel_id: target.slice(1), style };
  if (command === "!subteam") return { type: "usergroup", usergroup_id: argument, style };
  if (command === "!date")
    return { type: "date", timestamp: Number(argument), format, fallback: label, style };
  const range = target.slice(1);
  if (target.startsWith("!") && (range === "here" || range === "channel" || range === "everyone")) {
    return { type: "broadcast", range, style };
  }
  return { type: "link", url: decode(target), text: label, style };
}

function decode(text: string): string {
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}
