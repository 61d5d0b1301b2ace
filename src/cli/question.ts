import type { Block } from "../wire/blocks.ts";
import type { Item } from "../wire/item.ts";
import type { Response } from "../wire/responses.ts";
import { harmless, oneLine } from "./terminal.ts";

const NEWER = "(A newer askwire is needed to show this part.)";

/** The margin keeps an agent's lines from passing for ours. */
const quoted = (text: string) => harmless(text).trimEnd().replace(/^/gm, "  | ");

function textOf(block: Block) {
  switch (block.type) {
    case "markdown":
    case "diff":
      return block.text;
    case "link":
      return `${block.label}: ${block.url}`;
    case "image":
      return `Image: ${block.alt} (${block.url ?? "see the card"})`;
    case "code": {
      const lines = [block.startLine, block.endLine].filter(Boolean).join("-");
      const place = [block.repo, block.path, block.sha, lines].filter(Boolean).join(" ");
      return [place, block.text].filter(Boolean).join("\n");
    }
    default:
      return NEWER;
  }
}

function waysToAnswer(response: Response): string[] {
  const quote = JSON.stringify;
  switch (response.type) {
    case "approval":
      return ["--approve", "--decline"];
    case "task":
      return ["--done", "--not-done"];
    case "none":
      return ["--acknowledge"];
    case "text":
      return [`--text WORDS${response.placeholder ? `  (${response.placeholder})` : ""}`];
    case "choice":
      return [
        ...response.options.map(({ label, detail }) => {
          const about = [label === response.recommended && "recommended", detail].filter(Boolean).join("; ");
          return `--choice LABEL  ${quote(label)}${about && `  (${about})`}`;
        }),
        "--text WORDS",
      ];
    case "form":
      return response.fields.map((field) => {
        const takes =
          field.type === "select" ? field.options.map((option) => quote(option)).join(" or ") : field.type;
        const about = [
          takes,
          field.required && "required",
          field.default !== undefined && `default ${quote(field.default)}`,
        ];
        return `--value LABEL=VALUE  ${quote(field.label)}  (${about.filter(Boolean).join("; ")})`;
      });
    default:
      return [NEWER];
  }
}

/** The whole of an item, as text, with the ways to answer it. */
export function describeQuestion({ id, agent, title, revision, status, blocks = [], response }: Item) {
  // Cast, since asking the schemas which types they know would load zod.
  const ways = waysToAnswer(response as Response);
  return [
    `${agent} asks (revision ${revision}, ${status}): ${oneLine(title)}`,
    ...blocks.map((block) => quoted(textOf(block as Block))),
    ...(status === "open"
      ? [[`askwire answer ${id} --revision ${revision}, with:`, ...ways.map(oneLine)].join("\n  ")]
      : []),
  ].join("\n\n");
}
