import { z } from "zod";
import type { Api } from "../../client/api.ts";
import type { Refusal } from "../../wire/refusals.ts";
import { sessionName } from "../../wire/text.ts";
import { compactSchema } from "./compact-schema.ts";
import type { ToolName } from "./tool-names.ts";

export interface Call {
  api: Api;
  session: string;
  /** False where nothing named the session, so that an earlier run of the same conversation had another name. */
  isNamed: boolean;
  signal: AbortSignal;
}

/** `message` says how things stand and what to do next. */
export type Result = { message: string; isError?: true } & Record<string, unknown>;

export interface Tool<Input = never> {
  name: ToolName;
  description: string;
  input: z.ZodType;
  inputSchema: { type: "object" };
  readOnly?: boolean;
  run(input: Input, call: Call): Promise<Result | Refusal>;
}

/** Every tool takes it, since the Claude Code plugin adds it to every call. */
export const session = sessionName.optional().describe("Leave out.");

export function defineTool<Input>(
  tool: Omit<Tool<Input>, "input" | "inputSchema"> & { input: z.ZodType<Input> },
): Tool<Input> {
  return { ...tool, inputSchema: compactSchema(tool.input) };
}
