import type { Command } from "commander";

type Load = () => Promise<{ define(command: Command): void }>;

/** Each command's summary, and the module that defines the rest of it. */
export const COMMANDS: Record<string, [summary: string, load: Load]> = {
  serve: ["run the bot against real Slack", () => import("./serve.ts")],
  sandbox: ["run the bot against a stand-in Slack", () => import("./sandbox.ts")],
  mcp: ["serve the MCP tools over stdio", () => import("./mcp.ts")],
  hook: ["handle one event of Claude Code, as its command hook", () => import("./hook.ts")],
  install: ["install the plugin in Claude Code", () => import("./install.ts")],
  run: ["run the sessions that people start from Slack", () => import("./run.ts")],
  ask: ["ask a person, and wait for the answer", () => import("./ask.ts")],
  post: ["post an item from a file, without waiting", () => import("./post.ts")],
  notify: ["post a notice", () => import("./notify.ts")],
  list: ["list items", () => import("./list.ts")],
  wait: ["wait for the answer to an item", () => import("./wait.ts")],
  close: ["take an item back", () => import("./close.ts")],
  answer: ["read and answer an item, as a person", () => import("./answer.ts")],
  ingest: ["post the pending offline files of repositories", () => import("./ingest.ts")],
  setup: ["connect a Slack app, and make the first inbox and agent", () => import("./setup.ts")],
  doctor: ["check the settings, Slack and the database, and name each fix", () => import("./doctor.ts")],
  db: ["back up, restore or move the database", () => import("./db.ts")],
  inbox: ["list, set and delete inboxes", () => import("./inbox.ts")],
  agent: ["list, add, change and revoke agents", () => import("./agent.ts")],
  audit: ["export the audit trail", () => import("./audit.ts")],
};
