interface Message {
  text?: string;
  blocks?: unknown[];
  files?: unknown[];
  attachments?: unknown[];
}

/**
 * A person's message as Markdown. What they typed is never escaped: the reader is an agent, which needs
 * `snake_case` and `*.ts` exactly as written.
 */
export function markdownFromSlack({ text, blocks, attachments }: Message): string {
  const written = ofType(blocks, "rich_text").map(fromRichText).join("\n\n").trim() || fromMrkdwn(text ?? "");
  // A pasted table is in neither the text nor the tree. Other attachments are unfurls, which nobody typed.
  const pasted = objects(attachments).flatMap((attachment) => objects(attachment.blocks));
  const tables = ofType([...objects(blocks), ...pasted], "table").map(fromTable);
  return [written, ...tables].filter(Boolean).join("\n\n");
}

/** A line that names the message's files, or "". */
export function attachedFiles({ files }: Message): string {
  const names = objects(files).map(({ name, title }) => {
    const given = string(name) || string(title);
    return given ? codeSpan(given.replace(/\s+/g, " ")) : "a file";
  });
  return names.length > 0 ? `Attached in Slack: ${names.join(", ")}` : "";
}

/** The id of the user or group that a message's mrkdwn opens by mentioning. */
export const opensWithMention = (text: string): string | undefined =>
  /^[\s*_~]*<(?:@|!subteam\^)([UWS][A-Z0-9]+)[|>]/.exec(text)?.[1];

// Slack adds kinds of element without notice, so the tree is read by its fields and not by a closed type.
type Element = Record<string, unknown>;

const objects = (list: unknown): Element[] =>
  Array.isArray(list) ? list.filter((entry) => typeof entry === "object" && entry !== null) : [];
const ofType = (list: unknown, type: string) => objects(list).filter((entry) => entry.type === type);
const string = (value: unknown) => (typeof value === "string" ? value : "");
const count = (value: unknown) => (typeof value === "number" && value > 0 ? Math.floor(value) : 0);

const MAX_INDENT = 8;

function fromRichText(block: Element) {
  const parts = objects(block.elements);
  const isList = (at: number) => parts[at]?.type === "rich_text_list";
  // Slack sends each level of a nested list as a list of its own.
  return parts.map((part, at) => fromPart(part) + (isList(at) && isList(at + 1) ? "\n" : "\n\n")).join("");
}

function fromPart(part: Element) {
  const elements = objects(part.elements);
  let markdown: string;
  if (part.type === "rich_text_list") markdown = fromList(part);
  else if (part.type === "rich_text_preformatted") {
    markdown = codeBlock(elements.map(asTyped).join(""), string(part.language));
  } else markdown = styled(elements).replace(/^\n+/, "").trimEnd();
  return part.type === "rich_text_quote" || part.border === 1 ? quoted(markdown) : markdown;
}

function fromList(list: Element) {
  const indent = "    ".repeat(Math.min(count(list.indent), MAX_INDENT));
  const items = objects(list.elements).map((item, at) => {
    const marker = `${indent}${list.style === "ordered" ? `${count(list.offset) + at + 1}.` : "-"} `;
    return (
      marker + styled(objects(item.elements)).replaceAll("\n", `\n${" ".repeat(marker.length)}`)
    ).trimEnd();
  });
  return items.join("\n");
}

function fromTable(table: Element) {
  const cell = (content: Element | undefined) =>
    (content?.type === "rich_text" ? fromRichText(content) : string(content?.text) || numberIn(content))
      .trim()
      .replaceAll("|", "\\|")
      .replace(/\n+/g, "<br>");
  const rows = (Array.isArray(table.rows) ? table.rows : [])
    .filter(Array.isArray)
    .map((row) => row.map(cell));
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  if (width === 0) return "";
  const [header = [], ...body] = rows;
  // Markdown drops the cells of a row that is wider than the header.
  const columns = Array.from({ length: width }, (_, at) => header[at] ?? "");
  return [columns, columns.map(() => "---"), ...body].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

const numberIn = (cell: Element | undefined) => (typeof cell?.value === "number" ? String(cell.value) : "");

const STYLES = [
  ["strike", "~~"],
  ["bold", "**"],
  ["italic", "_"],
  ["code", "`"],
] as const;

/** Wraps each stretch that shares a style once, however many elements Slack cut it into. */
function styled(elements: Element[], depth = 0): string {
  const [style, mark] = STYLES[depth] ?? [];
  if (!style || !mark) return elements.map(fromElement).join("");
  const stretches: { on: boolean; members: Element[] }[] = [];
  for (const element of elements) {
    const on = (element.style as Element | undefined)?.[style] === true;
    if (stretches.at(-1)?.on !== on) stretches.push({ on, members: [] });
    stretches.at(-1)?.members.push(element);
  }
  const written = stretches.map(({ on, members }) => {
    if (on && style === "code") return codeSpan(members.map(asTyped).join(""));
    const inner = styled(members, depth + 1);
    // Emphasis cannot start or end on a space, nor cross a paragraph.
    return on ? inner.replace(/\S(?:.*\S)?/g, (line) => mark + line + mark) : inner;
  });
  return written.join("");
}

function fromElement(element: Element) {
  const url = string(element.url);
  if (!url || element.type === "emoji") return asTyped(element);
  return element.truncated === true ? url : link(url, asTyped(element));
}

function asTyped(element: Element): string {
  if (element.type === "emoji") return emoji(element);
  if (element.type === "channel") return `#${string(element.channel_id)}`;
  const mentioned = string(element.user_id ?? element.usergroup_id ?? element.range ?? element.team_id);
  if (mentioned) return `@${mentioned}`;
  if (element.truncated === true) return string(element.url);
  return string(element.text ?? element.fallback ?? element.label ?? element.value) || string(element.url);
}

function emoji({ name, unicode }: Element) {
  const points = string(unicode).split("-");
  return points.every((point) => /^(?:10|[0-9a-f])?[0-9a-f]{2,4}$/i.test(point))
    ? points.map((point) => String.fromCodePoint(parseInt(point, 16))).join("")
    : `:${string(name)}:`;
}

/** Slack links whatever looks like an address, such as `deploy.sh`. That goes back to what was typed. */
function link(url: string, label: string) {
  if (!label) return url;
  if (["", "http://", "https://", "mailto:", "tel:"].some((scheme) => scheme + label === url)) return label;
  return `[${label.replace(/[[\]]/g, "\\$&")}](${/[\s()]/.test(url) ? `<${url}>` : url})`;
}

const quoted = (markdown: string) => `> ${markdown.replaceAll("\n", "\n> ")}`;

const backticksAround = (code: string, least: number) =>
  "`".repeat((code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));

function codeSpan(code: string) {
  if (!code) return "";
  const ticks = backticksAround(code, 1);
  // Markdown takes one space off each end of a span that has both.
  const pad = /^`|`$/.test(code) || (code.startsWith(" ") && code.endsWith(" ") && code.trim()) ? " " : "";
  return ticks + pad + code + pad + ticks;
}

function codeBlock(code: string, language = "") {
  const fence = backticksAround(code, 3);
  return `${fence}${language}\n${code}\n${fence}`;
}

function fromMrkdwn(text: string) {
  const parts = text.split(/```([^]+?)```/).map((part, at) => {
    if (at % 2 === 1) return codeBlock(resolved(part, true).replace(/^\n|\n$/g, ""));
    const prose = part
      .replace(/^( *)[•◦▪]\uFE0E? /gm, "$1- ")
      // Without a blank line, Markdown would take the person's own words for more of the quote.
      .replace(/^&gt;.*\n(?!&gt;|\n)/gm, "$&\n")
      .replace(EMPHASIS, (whole, mark?: string) => (mark ? mark + whole + mark : whole));
    const spans = prose.split(/(`[^`\n]+`)/).map((span, index) => resolved(span, index % 2 === 1));
    return spans.join("").trim();
  });
  return parts.filter(Boolean).join("\n\n");
}

/** Code and links are matched only to be passed over. */
const EMPHASIS =
  /`[^`\n]+`|<[^<>]+>|(?<![\p{L}\p{N}*~/])([*~])(?![\s*~])(?:(?!\1).)+(?<!\s)\1(?![\p{L}\p{N}*~/])/gu;

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">" };

/** Angle tokens go first, so that a `<@U1>` which someone typed out is not taken for a mention. */
function resolved(mrkdwn: string, inCode: boolean) {
  const text = mrkdwn.replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_, target: string, label: string = "") => {
    if (/^[@#]/.test(target)) return target;
    if (target.startsWith("!date^")) return label;
    if (target.startsWith("!")) return `@${target.replace(/^!(?:subteam\^)?/, "")}`;
    return inCode ? label || target : link(target, label);
  });
  return text.replace(/&(?:amp|lt|gt);/g, (entity) => ENTITIES[entity] ?? entity);
}
