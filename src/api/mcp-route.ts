import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { Api } from "../client/api.ts";
import type { Transport } from "../client/transport.ts";
import { DEFAULT_SESSION } from "../wire/bounds.ts";
import { Refusal } from "../wire/refusals.ts";
import { sessionName } from "../wire/text.ts";
import { routesFor } from "./routing.ts";
import type { Services } from "./services.ts";

const FROM_A_PAGE = new Refusal("forbidden", "/mcp does not serve web pages: send no Origin header.");

/** The tools are a client like any other: every rule of the routes holds for them, without a second connection. */
const inProcess =
  (server: FastifyInstance, authorization: string | undefined, stopping: AbortSignal): Transport =>
  async ({ method, path, body, headers, signal }) => {
    stopping.throwIfAborted();
    const response = await server.inject({
      method,
      url: path,
      body,
      headers: { ...headers, authorization },
      signal,
    });
    return {
      status: response.statusCode,
      headers: response.headers,
      body: response.body ? response.json() : undefined,
    };
  };

function webRequestOf(request: FastifyRequest, reply: FastifyReply) {
  const hungUp = new AbortController();
  reply.raw.on("close", () => hungUp.abort());
  const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [
    name,
    String(value),
  ]);
  return new Request("http://askwire/mcp", { method: "POST", headers, signal: hungUp.signal });
}

export function mcpRoute(server: FastifyInstance, { auth }: Services) {
  const stopping = new AbortController();
  server.addHook("preClose", (done) => {
    stopping.abort(new Error("Askwire is restarting."));
    done();
  });
  // A stream's headers left before the server began to stop, so they could not say to close the connection.
  server.addHook("onResponse", (request, _reply, done) => {
    if (stopping.signal.aborted) request.socket.end();
    done();
  });

  routesFor(server, auth, "agent")(
    "POST",
    "/mcp",
    {
      summary: "The MCP tools, over Streamable HTTP",
      query: z.strictObject({ session: sessionName.optional() }),
      gives: { 200: z.unknown().describe("JSON-RPC, as JSON or as an event stream.") },
    },
    async ({ query, body, request, reply }) => {
      // MCP asks for this against DNS rebinding. No page of ours calls here.
      if (request.headers.origin !== undefined) return FROM_A_PAGE;
      const webRequest = webRequestOf(request, reply);
      // Loaded at the first call, so that a server that nobody uses this way does not pay for the SDK.
      const [{ createMcpHandler }, { createMcpServer }] = await Promise.all([
        import("@modelcontextprotocol/server"),
        import("../agents/mcp/server.ts"),
      ]);
      const api = new Api(inProcess(server, request.headers.authorization, stopping.signal));
      const sessions = { configured: query.session, fallback: DEFAULT_SESSION };
      // The tool list never changes, so there is nothing to subscribe to.
      const handler = createMcpHandler(() => createMcpServer({ api, sessions }), { maxSubscriptions: 0 });
      return handler.fetch(webRequest, { parsedBody: body ?? null });
    },
  );

  // Older clients look for a stream here, and go on without one only after a 405.
  server.route({
    method: ["GET", "DELETE"],
    url: "/mcp",
    schema: { hide: true },
    handler: (_request, reply) => reply.code(405).header("allow", "POST").send(),
  });
}
