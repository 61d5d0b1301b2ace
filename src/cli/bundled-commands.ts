import type { Commands } from "./program.ts";

/** Those that agents and scripts start often. */
export const BUNDLED_COMMANDS: Commands = {
  ask: ["ask a person, and wait for the answer", () => import("./ask.ts")],
  post: ["post an item from a file, without waiting", () => import("./post.ts")],
  notify: ["post a notice", () => import("./notify.ts")],
  list: ["list items", () => import("./list.ts")],
  wait: ["wait for the answer to an item", () => import("./wait.ts")],
  close: ["take an item back", () => import("./close.ts")],
  answer: ["read and answer an item, as a person", () => import("./answer.ts")],
  ingest: ["post the pending offline files of repositories", () => import("./ingest.ts")],
  hook: ["handle one event of Claude Code, as its command hook", () => import("./hook.ts")],
  mcp: ["serve the MCP tools over stdio", () => import("./mcp.ts")],
  inbox: ["list, set and delete inboxes", () => import("./inbox.ts")],
  agent: ["list, add, change and revoke agents", () => import("./agent.ts")],
  audit: ["export the audit trail", () => import("./audit.ts")],
};
