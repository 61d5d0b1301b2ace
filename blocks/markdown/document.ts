import MarkdownIt, { type Token } from "markdown-it";
import { literal, preformatted } from "../elements.ts";
import { Flow } from "./flow.ts";
import { drawInline } from "./inline.ts";
import { drawTable } from "./table.ts";

const MAX_NESTING = 20;
/** Parsing time follows the marks and lines of a text, not its length. This keeps a post from stalling a click. */
const MOST_MARKS = 1000;
const MOST_LINES = 600;
const MARK = /[*_~[|>]|:(?=\/\/)|\/(?=\/)|[-+.)#\n](?=\s)/g;
const LANGUAGE = /^[\w+#.-]{1,20}$/;

const parser = new MarkdownIt({ html: false, linkify: true, maxNesting: MAX_NESTING });
// Only addresses written with their scheme are links: "setup.py" and "main.rs" are files.
parser.core.ruler.disable("linkify");
// Keeps the tokens of link definitions, so that unused ones can be shown.
parser.core.ruler.disable("strip_references");
// Addresses stay as written. `link` decides which are live, and how to show them.
parser.validateLink = () => true;
parser.normalizeLink = (address) => address;
parser.normalizeLinkText = (address) => address;

function drawCode(flow: Flow, { info, content }: Token) {
  const caption = info.trim();
  const [language = ""] = caption.split(/\s/, 1);
  const code = content.replace(/\n$/, "");
  if (caption && !(code && LANGUAGE.test(caption))) flow.text([literal(caption, { code: true })]);
  if (code) flow.add(preformatted(code, LANGUAGE.test(language) ? language : undefined));
}

const labelOf = (token: Token): unknown => token.meta?.label;

/** Undefined where the parser would have dropped some of the text, or where it is mostly markup. */
export function drawDocument(source: string): Flow["blocks"] | undefined {
  const lines = source.split(/\r\n?|\n/);
  if (lines.length > MOST_LINES || (source.match(MARK)?.length ?? 0) > MOST_MARKS) return undefined;
  // A short row and a short reference each expand, so both get a budget. Past it they stay text.
  const tokens = parser.parse(source, { tableCellBudget: 500, referenceBudget: 2 * source.length });
  if (tokens.some((token) => token.level >= MAX_NESTING - 1)) return undefined;

  const flow = new Flow();

  const linesOf = ({ map }: Token) => lines.slice(map?.[0], map?.[1]);

  for (let at = 0, token; (token = tokens[at]); at++) {
    switch (token.type) {
      case "inline": {
        const isHeading = tokens[at - 1]?.type === "heading_open";
        flow.text(drawInline(token.children ?? [], isHeading ? { bold: true } : undefined), { isHeading });
        break;
      }
      case "fence":
      case "code_block":
        drawCode(flow, token);
        break;
      case "hr":
        flow.rule();
        break;
      case "blockquote_open":
      case "blockquote_close":
        flow.break();
        flow.quoteDepth += token.nesting;
        break;
      case "bullet_list_open":
      case "ordered_list_open":
        flow.openList(token.tag === "ol" ? "ordered" : "bullet");
        break;
      case "bullet_list_close":
      case "ordered_list_close":
        flow.closeList();
        break;
      case "list_item_open":
        flow.openItem(Number(token.info));
        break;
      case "table_open": {
        const start = at;
        while (tokens[at]?.type !== "table_close") at++;
        const cells = tokens.slice(start, at);
        const table = drawTable(cells, linesOf(token));
        // A table that is shown as written has no links, so it uses no definition.
        if (!table) for (const cell of cells) cell.children = null;
        flow.add(table ?? preformatted(linesOf(token).join("\n")));
        break;
      }
    }
  }
  // A definition that no link uses is Markdown's way to hide a comment.
  const definitions = tokens.filter(({ type }) => type === "reference_definition");
  const used = new Set(
    definitions.length > 0 ? tokens.flatMap(({ children }) => children ?? []).map(labelOf) : [],
  );
  for (const definition of definitions) {
    if (!used.delete(labelOf(definition))) flow.text([literal(linesOf(definition).join("\n"))]);
  }
  flow.break();
  return flow.blocks;
}
