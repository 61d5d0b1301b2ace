import type { Command } from "commander";

type Load = () => Promise<{ define(command: Command): void }>;

/** Each command's summary, and the module that defines the rest of it. */
export const COMMANDS: Record<string, [summary: string, load: Load]> = {
  serve: ["run the bot against real Slack", () => import("./serve.ts")],
  sandbox: ["run the bot against a stand-in Slack", () => import("./sandbox.ts")],
  mcp: ["serve the MCP tools over stdio", () => import("./mcp.ts")],
  hook: ["handle one event of Claude Code, as its command hook", () => import("./hook.ts")],
  install: ["install the plugin in Claude Code", () => import("./install.ts")],
  inbox: ["list, set and delete inboxes", () => import("./inbox.ts")],
  agent: ["list, add, change and revoke agents", () => import("./agent.ts")],
  audit: ["export the audit trail", () => import("./audit.ts")],
};
