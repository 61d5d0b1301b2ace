import { createRequire } from "node:module";
import {
  type CallToolResult,
  McpServer,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { Api } from "../../client/api.ts";
import { AskwireError, Unreachable } from "../../client/errors.ts";
import { parseRequest } from "../../wire/problem.ts";
import { Refusal } from "../../wire/refusals.ts";
import { closeInboxItem, commentOnItem, postToInbox, waitForAnswer } from "./item-tools.ts";
import { PLAN_TOOLS } from "./plan-tools.ts";
import { readInbox } from "./read-inbox.ts";
import type { Result, Tool } from "./tool.ts";

const { version } = createRequire(import.meta.url)("askwire/package.json") as { version: string };

const INSTRUCTIONS = `Askwire reaches people in Slack. Use it when you need a decision, an approval, a fact or a manual step from someone who may not be watching this conversation.
Post one item per need with post_to_inbox, carry on with what does not depend on it, then wait_for_answer. When the question changes, post again under the same key. Close what you no longer need. Never ask for a secret.
Only an answer is consent. An open, expired or closed item, a comment and an error are not.`;

const INBOX_TOOLS: Tool[] = [postToInbox, waitForAnswer, readInbox, closeInboxItem, commentOnItem];

interface Connection {
  api: Api;
  tools?: Tool[];
  /** Where a call's session comes from, after its own argument, in this order. */
  sessions: { configured?: string; ofRuntime?: string; fallback: string };
}

/** Some clients show the model only the text, and others only the structure. Each says everything. */
function toolResult({ isError, ...result }: Result): CallToolResult {
  const { message, ...facts } = result;
  const text = Object.keys(facts).length > 0 ? `${message}\n${JSON.stringify(facts)}` : message;
  return { content: [{ type: "text", text }], structuredContent: result, isError };
}

const refused = ({ code, detail }: Refusal | AskwireError): Result => ({
  message: `Refused, and nothing was changed. ${detail}`,
  code,
  isError: true,
});

function failed(error: unknown): Result {
  if (error instanceof AskwireError && error.status < 500) return refused(error);
  if (!(error instanceof Error)) throw error;
  const advice = "This is not an answer. Call again shortly; posting the same item again is safe.";
  const isOutage = error instanceof Unreachable || error instanceof AskwireError;
  return { message: `${error.message} ${advice}`, code: isOutage ? "unavailable" : "failed", isError: true };
}

export function createMcpServer({ api, tools = INBOX_TOOLS, sessions }: Connection) {
  const { configured, ofRuntime, fallback } = sessions;

  /** Unknown during an outage, when the other tools must still be listed, and a post must still be spooled. */
  async function ownBrief() {
    if (!configured) return undefined;
    return (await api.session(configured).catch(() => undefined))?.brief;
  }

  async function nameSession(given: string | undefined, { mcpReq: { _meta } }: ServerContext) {
    // A session started from Slack keeps its name: that is where its runner looks for replies.
    if (given && (given === configured || !(await ownBrief()))) return given;
    // Codex sends its thread with every call.
    return configured ?? (typeof _meta?.threadId === "string" ? _meta.threadId : ofRuntime);
  }

  async function call(tool: Tool, args: unknown, context: ServerContext) {
    const input = parseRequest(tool.input, args) as { session?: string } | Refusal;
    if (input instanceof Refusal) return input;
    // Or a session on a task could reach the plan under another's name.
    const isPinned = configured !== undefined && PLAN_TOOLS.some((each) => each === tool);
    const named = isPinned ? configured : await nameSession(input.session, context);
    const { signal, _meta, notify } = context.mcpReq;
    if (tool.name === "wait_for_answer" && _meta?.progressToken !== undefined) {
      // This opens the stream, whose keep-alives then carry the wait through proxies.
      const params = { progressToken: _meta.progressToken, progress: 0, message: "Waiting for a person" };
      await notify({ method: "notifications/progress", params });
    }
    return tool.run(input as never, {
      api,
      session: named ?? fallback,
      isNamed: named !== undefined,
      signal,
    });
  }

  const mcp = new McpServer({ name: "askwire", version }, { instructions: INSTRUCTIONS });
  // By hand, since the list depends on the session, and refusals should read as they do over HTTP.
  mcp.server.registerCapabilities({ tools: {} });
  mcp.server.setRequestHandler("tools/list", async () => {
    const isOnPlan = (await ownBrief()) === "plan";
    return {
      tools: [...tools, ...(isOnPlan ? PLAN_TOOLS : [])].map(
        ({ name, description, inputSchema, readOnly }) => ({
          name,
          description,
          inputSchema,
          annotations: readOnly ? { readOnlyHint: true } : { destructiveHint: false },
        }),
      ),
    };
  });
  mcp.server.setRequestHandler("tools/call", async ({ params }, context) => {
    const tool = [...tools, ...PLAN_TOOLS].find(({ name }) => name === params.name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${params.name}.`);
    const result = await call(tool, params.arguments ?? {}, context).catch(failed);
    return toolResult(result instanceof Refusal ? refused(result) : result);
  });
  return mcp;
}
