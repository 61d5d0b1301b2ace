import { TOOL_NAMES } from "../mcp/tool-names.ts";
import type { HookEvent } from "./hook-event.ts";

/** A repository can declare a server of any name. These sources are the person's own. */
const SOURCES_BY_SERVER = new Map([
  ["plugin_askwire_askwire", ["plugin"]],
  ["askwire", ["user", "local", "dynamic", "managed", "enterprise", "sdk"]],
]);

/** Which of Askwire's tools is being called, if one is. */
export function ownToolOf({ tool_name, mcp_server }: Pick<HookEvent, "tool_name" | "mcp_server">) {
  const [, server = "", name] = /^mcp__(.+?)__(.+)$/.exec(tool_name ?? "") ?? [];
  const sources = SOURCES_BY_SERVER.get(server);
  if (!sources || (mcp_server && !sources.includes(mcp_server.source))) return undefined;
  return TOOL_NAMES.find((own) => own === name);
}
