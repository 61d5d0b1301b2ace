import { readControl } from "../../blocks/controls.ts";
import { renderModal } from "../../blocks/modal.ts";

/** Every object in a payload, in reading order. */
export function nodesOf(node, found = []) {
  if (typeof node !== "object" || node === null) return found;
  if (!Array.isArray(node)) found.push(node);
  for (const child of Object.values(node)) nodesOf(child, found);
  return found;
}

export const ofType = (payload, type) => nodesOf(payload).filter((node) => node.type === type);

/** All the text of some blocks, run together. */
export const textOf = (blocks) =>
  nodesOf(blocks)
    .map((node) => (typeof node.text === "string" ? node.text : ""))
    .join("");

export const labelsOf = (payload) => ofType(payload, "button").map((button) => button.text.text);

export const buttonOf = (payload, label) =>
  ofType(payload, "button").find((button) => button.text.text === label);

/** Whom Slack would read as mentioned: in mrkdwn, in a mention element, or in the message's own text. */
export function mentionsOf(payload) {
  const markup = ofType(payload, "mrkdwn");
  const live = [payload.text ?? "", ...markup.map((node) => node.text)].join("\n");
  const searched = [
    payload.text ?? "",
    ...markup.filter((node) => !node.verbatim).map((node) => node.text),
  ].join("\n");
  return [
    ...[...live.matchAll(/<(?:@|!subteam\^|!(?!date\^))([^>|]*)/g)].map((match) => match[1]),
    ...(searched.match(/@(here|channel|everyone)/g) ?? []),
    ...nodesOf(payload).flatMap((node) => node.user_id ?? node.usergroup_id ?? node.range ?? []),
    ...ofType(payload, "markdown").map(() => "a markdown block"),
  ];
}

/** View all as a person goes through it: by pressing Next. */
export function pagesOf(view, drawing = {}) {
  const pages = [renderModal(view, "all", drawing)];
  for (let next; (next = buttonOf(pages.at(-1), "Next"));) {
    pages.push(renderModal(view, "all", { ...drawing, page: readControl(next).page }));
  }
  return pages;
}

/** The `state.values` of a payload after these entries, by input label or in the order of its selects. */
export function valuesOf(payload, entries) {
  const values = {};
  for (const block of payload.blocks) {
    const element = block.element ?? block.accessory ?? block.elements?.find((each) => each.options);
    if (!element) continue;
    const entry = entries[block.label?.text ?? "select"];
    const picked = [entry ?? []].flat().map((position) => element.options?.[position]);
    const state = !element.options
      ? { value: entry ?? element.initial_value ?? null }
      : ["checkboxes", "multi_static_select"].includes(element.type)
        ? { selected_options: entry === undefined ? (element.initial_options ?? []) : picked }
        : { selected_option: picked[0] ?? element.initial_option ?? null };
    values[block.block_id] = { [element.action_id]: { type: element.type, ...state } };
  }
  return values;
}

const MARKS = { bold: "**", italic: "_", strike: "~", code: "`" };

function sketchInline(node) {
  const text =
    node.type === "link"
      ? `[${node.text}](${node.url})`
      : (node.text ?? `@${node.user_id ?? node.usergroup_id}`);
  return Object.keys(node.style ?? {}).reduce((inner, mark) => MARKS[mark] + inner + MARKS[mark], text);
}

/** A payload as text that can be read in a diff. */
export function sketch(node) {
  const all = (nodes, gap) => nodes.map(sketch).join(gap);
  const inline = () => node.elements.map(sketchInline).join("");
  const bar = node.border ? "| " : "";
  if (Array.isArray(node)) return all(node, "\n");
  switch (node.type) {
    case "plain_text":
    case "mrkdwn":
      return node.text;
    case "header":
      return `# ${node.text.text}`;
    case "section":
      return all([node.text, node.accessory ?? []].flat(), " ");
    case "context":
      return `(${all(node.elements, " ")})`;
    case "actions":
      return all(node.elements, " ");
    case "button":
      return `[${node.text.text}${node.style ? `|${node.style}` : ""}]`;
    case "divider":
      return "---";
    case "image":
      return `<image ${node.image_url ?? node.slack_file.id}: ${node.alt_text}>`;
    case "input":
      return `${node.label.text}${node.optional ? " (optional)" : ""}: ${sketch(node.element)}${node.hint ? ` ${node.hint.text}` : ""}`;
    case "rich_text":
      return all(node.elements, "\n");
    case "rich_text_section":
      return inline();
    case "rich_text_quote":
      return `> ${inline()}`;
    case "rich_text_preformatted":
      return `${bar}\`\`\`${node.language ?? ""}\n${inline()}\n\`\`\``;
    case "rich_text_list":
      return node.elements
        .map((item, at) => {
          const marker = node.style === "ordered" ? `${(node.offset ?? 0) + at + 1}.` : "•";
          return `${bar}${"  ".repeat(node.indent ?? 0)}${marker} ${sketch(item)}`;
        })
        .join("\n");
    default: {
      const options = node.options?.map((option) => option.text.text).join(" / ");
      const initial = node.initial_value ?? node.initial_option?.text.text;
      return `<${[node.type, options, initial && `= ${initial}`].filter(Boolean).join(" ")}>`;
    }
  }
}
