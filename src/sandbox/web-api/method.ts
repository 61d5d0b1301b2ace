import { z } from "zod";
import type { AppConnection } from "../app/connection.ts";
import type { Faults } from "../faults.ts";
import { shapeFaults } from "../validate.ts";
import type { Fault } from "../validate.ts";
import { BOT } from "../workspace/directory.ts";
import type { Channel } from "../workspace/directory.ts";
import type { Workspace } from "../workspace/workspace.ts";

export type Args = Record<string, unknown>;

export interface Context {
  workspace: Workspace;
  connection: AppConnection;
  faults: Faults;
  scopes: string[];
}

export interface Method {
  /** Calls a minute that Slack documents. */
  perMinute: number;
  scope?: string;
  run: (args: Args, context: Context) => object;
}

export const TIER = { 2: 20, 3: 50, 4: 100 } as const;

/** Becomes `{ok: false, error}`. Thrown, because any depth of a method may end the call. */
export class SlackError extends Error {
  readonly details: object;

  constructor(code: string, details: object = {}) {
    super(code);
    this.details = details;
  }
}

/** A refusal that is the app's own fault, and so is kept for tests to look at. */
export class InvalidContent extends SlackError {
  readonly faults: Fault[];

  constructor(faults: Fault[]) {
    const errors = faults.map(({ message, pointer }) => `${message} [json-pointer:${pointer}]`);
    const messages = errors.map((error) => `[ERROR] ${error}`);
    super(faults[0]?.code ?? "invalid_arguments", { errors, response_metadata: { messages } });
    this.faults = faults;
  }
}

export function method<Shape extends z.ZodRawShape>(
  access: Omit<Method, "run">,
  shape: Shape,
  run: (args: z.infer<z.ZodObject<Shape>>, context: Context) => object,
): Method {
  const schema = z.object(shape);
  return {
    ...access,
    run(args, context) {
      const parsed = schema.safeParse(args);
      if (parsed.success) return run(parsed.data, context);
      throw new InvalidContent(shapeFaults(parsed.error, "invalid_arguments"));
    },
  };
}

export const optionalText = z.string().optional();
export const switchedOn = z
  .unknown()
  .optional()
  .transform((value) => value === true || value === "true" || value === "1");
export const paging = { cursor: optionalText, limit: z.coerce.number().int().min(0).default(100) };

export function requireScope({ scopes }: Context, needed: string): void {
  if (!scopes.includes(needed)) throw new SlackError("missing_scope", { needed, provided: scopes.join(",") });
}

/** A private conversation that the bot is not in does not exist, as far as the bot can tell. */
export function visibleChannel({ workspace }: Context, id: string): Channel {
  const channel = workspace.directory.channels.get(id);
  if (channel && (channel.kind === "public" || channel.members.has(BOT.userId))) return channel;
  throw new SlackError("channel_not_found");
}

export interface Pageable<Entry> {
  length: number;
  slice: (start: number, end: number) => Entry[];
}

export function pageOf<Entry>(
  entries: Pageable<Entry>,
  { cursor, limit }: { cursor?: string; limit: number },
) {
  const start = Number(cursor ?? 0);
  if (!Number.isInteger(start)) throw new SlackError("invalid_cursor");
  const end = start + Math.min(limit || 100, 1000);
  const next_cursor = end < entries.length ? String(end) : "";
  return { page: entries.slice(start, end), response_metadata: { next_cursor } };
}
