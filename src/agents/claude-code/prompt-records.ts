import type { HookEvent } from "./hook-event.ts";
import { digestOf, type SessionFiles } from "./session-files.ts";

/** A prompt that is waiting, or was decided in Slack. Its file is named by its id. */
export interface PromptRecord {
  id: string;
  call: string;
  subagent?: string;
  askedAt: number;
  /** Set just before they are posted. */
  cardCount?: number;
  decided?: { at: number; allowed: boolean; answers: string; note?: string };
}

export const fileOf = ({ id }: PromptRecord) => `prompt-${id}`;

export const promptRecords = (files: SessionFiles) =>
  files
    .names()
    .flatMap((name) => (name.startsWith("prompt-") && files.read<PromptRecord>(name)) || [])
    .sort((a, b) => a.askedAt - b.askedAt);

const inOneOrder = (value: unknown): unknown =>
  typeof value === "object" && value !== null
    ? Object.entries(value)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([name, child]) => [name, inOneOrder(child)])
    : value;

/** A PermissionRequest has no `tool_use_id`, so a call is known by what it does. */
export function callDigest({ prompt_id, agent_id, tool_name, tool_input }: HookEvent) {
  // Answering changes the input of these two, and only one of either is ever pending.
  const isDialogue = tool_name === "AskUserQuestion" || tool_name === "ExitPlanMode";
  return digestOf([prompt_id, agent_id, tool_name, isDialogue || inOneOrder(tool_input)]);
}

/** Of the answers in a tool's input, to tell whose it ran with. */
export const answersDigest = (input: Record<string, unknown> = {}) =>
  digestOf(inOneOrder(input.answers ?? null));
