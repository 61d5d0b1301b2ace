import { extname, isAbsolute, relative } from "node:path";
import {
  approvalCard,
  type Card,
  codeBlock,
  detailBlocks,
  diffBlock,
  type Question,
  questionCard,
  titleOr,
} from "../prompts/cards.ts";

/** What Claude Code wants to do, from a hook's event or a `can_use_tool` request. */
export interface ToolCall {
  tool: string;
  input: Record<string, unknown>;
  cwd?: string;
}

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

/** A call's questions, if it is a well-formed `AskUserQuestion`. */
export function questionsOf({ tool, input: { questions } }: ToolCall): Question[] | undefined {
  if (tool !== "AskUserQuestion" || !Array.isArray(questions) || questions.length === 0) return undefined;
  const asked = questions as (Question & { multiSelect?: boolean })[];
  if (!asked.every((each) => isText(each?.question) && Array.isArray(each.options))) return undefined;
  return asked.map(({ question, header, options, multiSelect }) => ({
    question,
    header,
    options,
    multiple: multiSelect,
  }));
}

function shortPath(file: string, cwd?: string) {
  const inside = cwd && isAbsolute(file) ? relative(cwd, file) : file;
  return inside.startsWith("..") ? file : inside;
}

// Each takes out the arguments that it has a better way to show. All others are listed, known or not.

function commandCard({ tool, input: { command, ...rest }, cwd }: ToolCall) {
  if (!isText(command)) return undefined;
  return approvalCard(titleOr(`Run a command: ${command}`, "Run a command"), [
    codeBlock(command, tool.toLowerCase()),
    ...detailBlocks({ ...rest, "working folder": cwd }),
  ]);
}

function editCard({ input: { file_path, old_string, new_string, replace_all, ...rest }, cwd }: ToolCall) {
  if (!isText(file_path) || typeof old_string !== "string" || typeof new_string !== "string")
    return undefined;
  if (old_string === new_string) return undefined;
  return approvalCard(titleOr(`Edit ${shortPath(file_path, cwd)}`, "Edit a file"), [
    ...detailBlocks({ ...rest, file_path, replace_all: replace_all === false ? undefined : replace_all }),
    diffBlock(old_string, new_string),
  ]);
}

function writeCard({ input: { file_path, content, ...rest }, cwd }: ToolCall) {
  if (!isText(file_path) || !isText(content)) return undefined;
  const title = titleOr(`Create or overwrite ${shortPath(file_path, cwd)}`, "Create or overwrite a file");
  const language = /^\.(\w{1,10})$/.exec(extname(file_path))?.[1];
  return approvalCard(title, [...detailBlocks({ ...rest, file_path }), codeBlock(content, language)]);
}

function planCard({ input: { plan, planFilePath: _whereItIsKept, ...rest } }: ToolCall) {
  if (!isText(plan)) return undefined;
  return approvalCard("Go ahead with this plan?", [{ type: "markdown", text: plan }, ...detailBlocks(rest)]);
}

const CARD_BY_TOOL = new Map([
  ["Bash", commandCard],
  ["PowerShell", commandCard],
  ["Edit", editCard],
  ["Write", writeCard],
  ["ExitPlanMode", planCard],
]);

function anyToolCard({ tool, input, cwd }: ToolCall) {
  const [, server, name] = /^mcp__(.+?)__(.+)$/.exec(tool) ?? [];
  return approvalCard(titleOr(server ? `Use ${name} of ${server}` : `Use ${tool}`, "Use a tool"), [
    ...detailBlocks({ tool, "working folder": cwd }),
    ...detailBlocks(input),
  ]);
}

/** One card for each question, or one approval that shows all of the call. */
export const cardsFor = (call: ToolCall): Card[] =>
  questionsOf(call)?.map(questionCard) ?? [CARD_BY_TOOL.get(call.tool)?.(call) ?? anyToolCard(call)];
