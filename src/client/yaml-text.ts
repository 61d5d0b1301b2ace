import { type Document, isMap, isNode, Lexer, parseDocument, visit, type YAMLError } from "yaml";
import { MAX } from "../wire/bounds.ts";
import { FileFault } from "./errors.ts";

/** The parser is slow on floods of keys or brackets, so they are counted first. No item comes near this. */
const MAX_TOKENS = 20_000;
const MAX_DEPTH = 64;

export type Fields = Record<string, unknown>;
export type YamlFields = ReturnType<typeof parseFields>;

const lineAt = (text: string, offset: number) => text.slice(0, offset).split("\n").length;

/** Reads one YAML mapping. With `asTyped`, every value stays the text that was typed: `1.10` is not `1.1`. */
export function parseFields(text: string, { asTyped = false } = {}) {
  if (text.length > MAX_TOKENS) refuseFlood(text);
  const document = parseDocument(text, {
    schema: asTyped ? "failsafe" : "core",
    merge: true,
    stringKeys: true,
    resolveKnownTags: false,
    prettyErrors: false,
  });
  const [error] = document.errors;
  if (error || !isMap(document.contents)) throw faultIn(text, error);
  refuseCutValues(document, text);
  let fields: Fields;
  try {
    fields = document.toJS() as Fields;
  } catch (cause) {
    throw new FileFault(`has an alias that cannot be expanded: ${(cause as Error).message}`);
  }
  refuseExpansion(fields);

  /** Where a value stands in the text. */
  function rangeOf(path: string[]) {
    const node = document.getIn(path, true);
    return isNode(node) ? (node.range ?? undefined) : undefined;
  }

  /** The line of a field such as `blocks.0.text`, or else of the nearest field around it. */
  function lineOf(field = ""): number | undefined {
    const range = field ? rangeOf(field.split(".")) : undefined;
    if (range) return lineAt(text, range[0]);
    return field.includes(".") ? lineOf(field.slice(0, field.lastIndexOf("."))) : undefined;
  }

  return { fields, rangeOf, lineOf };
}

/** Mistakes that are hard to see, and that the parser describes as something else. */
const HIDDEN_CAUSES = [
  [/\r(?!\n)/, "has lines that end in a bare carriage return; save it with LF or CRLF"],
  [/^\uFEFF?```/m, "is wrapped in a Markdown code fence; remove that"],
  [/(?<=\w:)\u00A0/, "has a no-break space after a colon; type a plain space"],
  [/^\uFEFF?\/\//m, "has a // comment, which neither JSON nor YAML allows"],
] as const;

function faultIn(text: string, error?: YAMLError) {
  for (const [pattern, cause] of HIDDEN_CAUSES) {
    const at = text.search(pattern);
    if (at >= 0) return new FileFault(cause, lineAt(text, at));
  }
  if (!error) return new FileFault(text.trim() ? "must hold fields, written as name: value" : "is empty", 1);
  const cause =
    error.code === "MULTIPLE_DOCS" ? "it holds several documents; give each a file" : error.message;
  return new FileFault(`is not valid YAML: ${cause}`, lineAt(text, error.pos[0]));
}

const UNSPACED_COMMENT = /[ \t]*#[^\s#]/y;
/** Their values are single words, which nothing can have been cut from. */
const KEYWORD_FIELDS = [["status"], ["type"], ["priority"], ["response", "type"]];

/** To YAML, `title: Merge PR #41` ends in a comment. To whoever typed it, it does not. */
function refuseCutValues(document: Document, text: string) {
  const keywords = KEYWORD_FIELDS.map((path) => document.getIn(path, true));
  visit(document, {
    Scalar(_place, node) {
      const isText = node.type === "PLAIN" && (typeof node.value === "string" || node.source === "");
      const end = (UNSPACED_COMMENT.lastIndex = node.range?.[1] ?? text.length);
      if (!isText || keywords.includes(node) || !UNSPACED_COMMENT.test(text)) return;
      const fix = "put the value in quotes, or for a comment a space after the #";
      throw new FileFault(`has a value that YAML would cut off at its #; ${fix}`, lineAt(text, end));
    },
  });
}

function refuseFlood(text: string) {
  const tokens = new Lexer().lex(text);
  for (let seen = 0; !tokens.next().done; seen += 1) {
    if (seen > MAX_TOKENS) throw new FileFault("holds far more values than an item can show");
  }
}

/** A few aliases can stand for gigabytes, or for a value that holds itself. */
function refuseExpansion(fields: Fields) {
  let size = 0;
  (function measure(value: unknown, depth: number) {
    size += typeof value === "string" ? value.length + 1 : 1;
    if (size > MAX.bodyBytes) throw new FileFault(`has aliases that expand past ${MAX.bodyBytes} bytes`);
    if (typeof value !== "object" || value === null) return;
    if (depth > MAX_DEPTH) throw new FileFault(`nests more than ${MAX_DEPTH} deep`);
    for (const part of Object.entries(value).flat()) measure(part, depth + 1);
  })(fields, 1);
}
