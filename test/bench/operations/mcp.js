import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ASKWIRE } from "../support/askwire.js";
import { onCleanUp } from "../support/scope.js";
import { machineOf } from "./machine.js";

const TRANSPORTS = {
  HTTP: ({ server }) =>
    new StreamableHTTPClientTransport(new URL("/mcp", server.url), {
      requestInit: { headers: { authorization: `Bearer ${server.token}` } },
    }),
  stdio(world, session) {
    const { cwd } = machineOf(world);
    const env = { ...machineOf(world).env, ASKWIRE_SESSION: session };
    return new StdioClientTransport({ command: world.options.node, args: [ASKWIRE, "mcp"], cwd, env });
  },
};

async function connect(world, transport, session) {
  const client = new Client({ name: "bench", version: "1" });
  onCleanUp(() => client.close());
  await client.connect(TRANSPORTS[transport](world, session));
  return client;
}

/** One client per session, since over stdio only a session started on the plan has the plan's tools. */
export const mcpClientOf = (world, transport, session = "default") =>
  (world[`mcp ${transport} ${session}`] ??= connect(world, transport, session));

const planSessionOf = (world) => (world.planSession ??= world.started());

/** Each gives its tool's arguments. */
const TOOLS = {
  post_to_inbox: (world) => world.ask(),
  wait_for_answer: async (world) => ({ id: (await world.answered()).id, revision: 1 }),
  read_inbox: (world) => world.answered().then(() => ({})),
  close_inbox_item: async (world) => ({ id: (await world.posted()).id, reason: world.prose("reason") }),
  comment_on_item: async (world) => ({ id: (await world.posted()).id, text: world.markdown("comment") }),
  read_plan: async (world) => ({ session: await planSessionOf(world) }),
  async edit_plan(world) {
    const session = await planSessionOf(world);
    const { revision } = await world.agent(`GET /v1/inboxes/default/plan?session=${session}`);
    return { session, revision, text: world.markdown("plan") };
  },
};
const LOCAL_TOOLS = { ingest_inbox_file: (world) => ({ path: machineOf(world).offlineFile() }) };

const over = (transport, tools) =>
  Object.fromEntries(
    Object.entries(tools).map(([name, argumentsFor]) => [
      `${name} (${transport})`,
      async (world) => {
        const request = { name, arguments: await argumentsFor(world) };
        const client = await mcpClientOf(world, transport, request.arguments.session);
        return async () => {
          const { isError, content } = await client.callTool(request);
          assert(!isError, content[0]?.text);
        };
      },
    ]),
  );

export const MCP_OVER_HTTP = over("HTTP", TOOLS);
export const MCP = { ...MCP_OVER_HTTP, ...over("stdio", { ...TOOLS, ...LOCAL_TOOLS }) };
