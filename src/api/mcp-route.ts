import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { Api } from "../client/api.ts";
import type { Transport } from "../client/transport.ts";
import { Tally } from "../relay/tally.ts";
import { DEFAULT_SESSION, MAX } from "../wire/bounds.ts";
import { Refusal, tooMuch } from "../wire/refusals.ts";
import { sessionName } from "../wire/text.ts";
import { routesFor } from "./routing.ts";
import type { Services } from "./services.ts";
import { whenOver } from "./when-over.ts";

const FROM_A_PAGE = new Refusal("forbidden", "/mcp does not serve web pages: send no Origin header.");
const TOO_MANY_CALLS = tooMuch(`A token may have ${MAX.mcpCallsPerToken} MCP calls under way.`);
const TOO_MUCH_LISTED = "These items are too much to list at once. Read one by its key.";

/** The tools are a client like any other: every rule of the routes holds for them, without a second connection. */
const inProcess =
  (
    server: FastifyInstance,
    { headers: { authorization }, ticket }: FastifyRequest,
    stopping: AbortSignal,
  ): Transport =>
  async ({ method, path, body, headers, signal }) => {
    stopping.throwIfAborted();
    const response = await server.inject({
      method,
      url: path,
      body,
      headers: { ...headers, authorization },
      signal,
    });
    // A tool keeps every page of a list until it answers.
    const isList = method === "GET" && path.startsWith("/v1/items?");
    if (isList && ticket.reserve(response.rawPayload.length)) throw new Error(TOO_MUCH_LISTED);
    return {
      status: response.statusCode,
      headers: response.headers,
      body: response.body ? response.json() : undefined,
    };
  };

function webRequestOf(request: FastifyRequest, reply: FastifyReply) {
  const hungUp = new AbortController();
  whenOver(reply, () => hungUp.abort());
  const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [
    name,
    String(value),
  ]);
  return new Request("http://askwire/mcp", { method: "POST", headers, signal: hungUp.signal });
}

export function mcpRoute(server: FastifyInstance, { auth }: Services) {
  const calls = new Tally();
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
      const { token } = request.ticket;
      const count = Array.isArray(body) ? Math.max(1, body.length) : 1;
      if (calls.of(token) + count > MAX.mcpCallsPerToken) return TOO_MANY_CALLS;
      calls.add(token, count);
      whenOver(reply, () => calls.add(token, -count));
      // The tools' own requests need the turn that this one holds.
      request.ticket.stepAside();
      const webRequest = webRequestOf(request, reply);
      // Loaded at the first call, so that a server that nobody uses this way does not pay for the SDK.
      const [{ createMcpHandler }, { createMcpServer }] = await Promise.all([
        import("@modelcontextprotocol/server"),
        import("../agents/mcp/server.ts"),
      ]);
      const api = new Api(inProcess(server, request, stopping.signal));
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
