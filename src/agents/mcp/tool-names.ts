/** Apart from the tools themselves, so that a hook can know them without loading them. */
export const TOOL_NAMES = [
  "post_to_inbox",
  "wait_for_answer",
  "read_inbox",
  "close_inbox_item",
  "comment_on_item",
  "read_plan",
  "edit_plan",
  "ingest_inbox_file",
] as const;

export type ToolName = (typeof TOOL_NAMES)[number];
