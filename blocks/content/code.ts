import type { BlockOf } from "../../src/wire/blocks.ts";
import { literal, paragraph, preformatted, richText } from "../elements.ts";
import { link } from "../links.ts";

type Code = BlockOf<"code">;

/** How a forge spells the address of some lines of a file. */
function forgeOf(home: string) {
  if (/^https?:\/\/gitlab\./.test(home)) return { files: "-/blob", from: "#L", to: "-" };
  if (/^https?:\/\/bitbucket\.org\//.test(home)) return { files: "src", from: "#lines-", to: ":" };
  return { files: "blob", from: "#L", to: "-L" };
}

function lineRange({ startLine, endLine = startLine }: Code, from: string, to: string) {
  if (startLine === undefined) return "";
  return endLine === startLine ? `${from}${startLine}` : `${from}${startLine}${to}${endLine}`;
}

function reference(code: Code, path: string) {
  const { repo, sha } = code;
  const place = path + lineRange(code, ":", "–");
  if (!repo) return paragraph(literal(place, { code: true }), ...(sha ? [literal(` at ${sha}`)] : []));

  const home = (/^https?:\/\//.test(repo) ? repo : `https://github.com/${repo}`).replace(/(\.git)?\/?$/, "");
  const { files, from, to } = forgeOf(home);
  const file = path.split("/").filter(Boolean).map(encodeURIComponent).join("/");
  const address = `${home}/${files}/${sha ?? "HEAD"}/${file}${lineRange(code, from, to)}`;
  return paragraph(...link(address, place), literal(` in ${repo}${sha ? ` at ${sha.slice(0, 7)}` : ""}`));
}

export const drawCode = (code: Code) => [
  richText(
    ...(code.path === undefined ? [] : [reference(code, code.path)]),
    ...(code.text === undefined ? [] : [preformatted(code.text, code.language)]),
  ),
];
