import type { z } from "zod";
import { messageSchema, viewSchema } from "./block-kit/blocks.ts";
import type { Block, MessageContent, ViewContent } from "./block-kit/blocks.ts";
import { interactivesOf } from "./block-kit/walk.ts";
import { codePoints, LIMITS } from "./limits.ts";

/** One reason why Slack would refuse a message or a view. */
export interface Fault {
  /** The `error` that Slack answers with. */
  code: string;
  /** A JSON pointer into the message or view. */
  pointer: string;
  message: string;
}

type Surface = "message" | "modal" | "home";
type Checked<Content> = { content: Content; faults: Fault[] } | { content?: undefined; faults: Fault[] };

const ONLY_ON: Record<string, Surface[] | undefined> = {
  markdown: ["message"],
  table: ["message", "home"],
  number_input: ["modal"],
  email_text_input: ["modal"],
  url_text_input: ["modal"],
};

/** Every reason why Slack would refuse to post `{text, blocks}`, or to edit a message into it. */
export function validateMessage(message: unknown): Fault[] {
  return checkMessage(message, "edit").faults;
}

/** Every reason why Slack would refuse this modal or Home view. */
export function validateView(view: unknown): Fault[] {
  return checkView(view).faults;
}

export function checkMessage(message: unknown, use: "post" | "edit"): Checked<MessageContent> {
  const parsed = messageSchema.safeParse(message);
  if (!parsed.success) return { faults: shapeFaults(parsed.error, "invalid_blocks") };
  const { text = "", blocks = [] } = parsed.data;
  const faults = blockFaults(blocks, "message", "invalid_blocks");
  if (!text && blocks.length === 0) {
    faults.push({ code: "no_text", pointer: "/text", message: "needs text or blocks" });
  }
  if (use === "edit" && Buffer.byteLength(text) > LIMITS.editTextBytes) {
    const message = `must be at most ${LIMITS.editTextBytes} bytes`;
    faults.push({ code: "msg_too_long", pointer: "/text", message });
  }
  const rich = blocks.some(({ type }) => type === "rich_text" || type === "markdown" || type === "table");
  const size = rich ? textSize(blocks) : 0;
  if (size > LIMITS.richMessageText) {
    const message = `holds ${size} characters, more than ${LIMITS.richMessageText}`;
    faults.push({ code: "msg_blocks_too_long", pointer: "/blocks", message });
  }
  return { content: parsed.data, faults };
}

export function checkView(view: unknown): Checked<ViewContent> {
  const code = "invalid_arguments";
  const parsed = viewSchema.safeParse(view);
  if (!parsed.success) return { faults: shapeFaults(parsed.error, code) };
  const content = parsed.data;
  const faults = blockFaults(content.blocks, content.type, code);
  if (content.type === "modal" && !content.submit && content.blocks.some(({ type }) => type === "input")) {
    faults.push({ code, pointer: "/submit", message: "a modal with an input block must define submit" });
  }
  if (Buffer.byteLength(JSON.stringify(content)) > LIMITS.viewBytes) {
    faults.push({
      code: "view_too_large",
      pointer: "",
      message: `must be at most ${LIMITS.viewBytes} bytes`,
    });
  }
  return { content, faults };
}

export function shapeFaults(error: z.ZodError, code: string): Fault[] {
  return error.issues.map(({ path, message }) => ({ code, pointer: `/${path.join("/")}`, message }));
}

/** The rules that span blocks, or depend on where they are shown. */
function blockFaults(blocks: Block[], surface: Surface, code: string): Fault[] {
  const faults: Fault[] = [];
  const blockIds = new Set<string>();
  let focused = 0;
  let tableText = 0;
  for (const [index, block] of blocks.entries()) {
    const refuse = (message: string) => faults.push({ code, pointer: `/blocks/${index}`, message });
    const elements = interactivesOf(block);
    for (const { type } of [block, ...elements]) {
      if (ONLY_ON[type]?.includes(surface) === false) refuse(`${type} is not supported in a ${surface}`);
    }
    if (block.block_id && blockIds.has(block.block_id)) refuse(`block_id ${block.block_id} already exists`);
    if (block.block_id) blockIds.add(block.block_id);
    const actionIds = elements.flatMap((element) => element.action_id ?? []);
    if (new Set(actionIds).size < actionIds.length) refuse("an action_id already exists in this block");
    // Slack's types allow this, and its servers refuse it (slackapi/python-slack-sdk#1631).
    if (block.type === "actions" && elements.some(({ type }) => type === "multi_static_select")) {
      refuse("a multi-select belongs in an input block or a section's accessory");
    }
    for (const element of elements) {
      if ("focus_on_load" in element && element.focus_on_load && ++focused > 1) {
        refuse("only one element may have focus_on_load");
      }
    }
    if (block.type === "table" && (tableText += textSize(block)) > LIMITS.tableText) {
      refuse(`tables must hold at most ${LIMITS.tableText} characters in all`);
    }
  }
  return faults;
}

/** Counts every piece of text and every link address, however deep. */
function textSize(node: object): number {
  let size = 0;
  for (const [key, value] of Object.entries(node) as [string, unknown][]) {
    if (typeof value === "object" && value) size += textSize(value);
    else if (typeof value === "string" && (key === "text" || key === "url")) size += codePoints(value);
  }
  return size;
}
