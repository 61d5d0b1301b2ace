import { stringify } from "yaml";
import { maskCredentials } from "../secrets/mask.ts";
import { MAX } from "../wire/bounds.ts";
import type { Post } from "../wire/post.ts";
import { FileFault } from "./errors.ts";
import type { Fields } from "./yaml-text.ts";

const TITLES = new Map([
  ["progress_event", "Progress"],
  ["decision", "Decision"],
  ["task_status_update", "Task status"],
]);

const TITLE_START = new RegExp(`^.{${MAX.title - 1}}(?=..)`, "su");
/** As much as a block takes, up to the end of a line where there is one. */
const PAGE = new RegExp(`.{1,${MAX.blockText}}$|.{1,${MAX.blockText - 1}}\n|.{${MAX.blockText}}`, "gsu");

/** A State Hub event as a notice that shows each of its fields, whatever their names. */
export function noticeOf(event: Fields, digest: string, typeLine?: number): Post {
  const type = typeof event.type === "string" ? event.type.trim().toLowerCase() : "";
  const kind = TITLES.get(type);
  if (!kind) throw new FileFault(`type: must be one of ${[...TITLES.keys()].join(", ")}`, typeLine);

  // Masked before anything is cut: half a credential is no longer recognised.
  const shown = maskCredentials(
    // A key with no value, as in `{a, b}`, is the one thing that is not read as text.
    stringify(event, (_key, value: unknown) => value ?? "", {
      schema: "failsafe",
      lineWidth: 0,
      aliasDuplicateObjects: false,
    }),
  );
  const pages = shown.text.trimEnd().match(PAGE) ?? [];
  if (pages.length > MAX.blocks) {
    throw new FileFault(
      `is longer than the ${MAX.blocks} blocks of ${MAX.blockText} characters that a notice shows`,
    );
  }
  const summary = typeof event.summary === "string" ? maskCredentials(event.summary).text : "";
  const title = summary.replace(/\s+/g, " ").trim() || kind;
  const start = TITLE_START.exec(title)?.[0];
  return {
    key: `${type}-${digest.slice(0, 12)}`,
    title: start ? `${start}…` : title,
    blocks: pages.map((text) => ({ type: "code", language: "yaml", text })),
    response: { type: "none" },
  };
}
