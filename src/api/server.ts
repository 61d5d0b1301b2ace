import { createRequire } from "node:module";
import swagger from "@fastify/swagger";
import swaggerUi from "@fastify/swagger-ui";
import Fastify, { type FastifyBaseLogger, type FastifyInstance, LogController } from "fastify";
import { jsonSchemaTransform } from "fastify-type-provider-zod";
import type { z } from "zod";
import { nonce } from "../inbox/ids.ts";
import { MAX } from "../wire/bounds.ts";
import { CROWDED, parseRequest } from "../wire/problem.ts";
import { Refusal } from "../wire/refusals.ts";
import { agentRoutes, inboxRoutes, oversightRoutes } from "./admin-routes.ts";
import { admitWithinBounds } from "./admission.ts";
import { isCrowded } from "./crowded.ts";
import { fileRoutes } from "./file-routes.ts";
import { itemRoutes } from "./item-routes.ts";
import { mcpRoute } from "./mcp-route.ts";
import { personRoutes } from "./person-routes.ts";
import { handleError, Refused, sendProblem } from "./problems.ts";
import type { Services } from "./services.ts";
import { sessionRoutes } from "./session-routes.ts";
import { startRoutes } from "./start-routes.ts";

const { version } = createRequire(import.meta.url)("askwire/package.json") as { version: string };

const utf8 = new TextDecoder("utf-8", { fatal: true });

export async function createServer(services: Services, log: FastifyBaseLogger): Promise<FastifyInstance> {
  const server = Fastify({
    loggerInstance: log,
    logController: new LogController({ disableRequestLogging: true }),
    genReqId: nonce,
    bodyLimit: MAX.bodyBytes,
    // For receiving a request, not for answering it.
    requestTimeout: MAX.requestSeconds * 1000,
    // Longer than any wait. It ends a client that stops reading its answer.
    connectionTimeout: MAX.silenceSeconds * 1000,
    http: {
      maxHeaderSize: MAX.headerBytes,
      headersTimeout: MAX.headerSeconds * 1000,
      connectionsCheckingInterval: 2000,
    },
    // A HEAD would count as showing an answer to the agent, and show it nothing.
    exposeHeadRoutes: false,
    // Waits are answered and requests finished while we stop, rather than turned away with Fastify's own 503.
    return503OnClosing: false,
    routerOptions: { maxParamLength: 4096 },
    frameworkErrors: handleError,
  });
  server.decorateRequest("caller", null);
  server.decorateRequest("itemId", "");
  server.setErrorHandler(handleError);
  server.setNotFoundHandler((request, reply) =>
    sendProblem(
      reply,
      new Refusal("not_found", `There is no ${request.method} route here. /docs lists the routes.`),
    ),
  );
  admitWithinBounds(server);
  speakJson(server);
  logRequests(server);

  const bearer = { type: "http", scheme: "bearer" } as const;
  await server.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Askwire", version },
      components: { securitySchemes: { agent: bearer, person: bearer, admin: bearer } },
    },
    transform: jsonSchemaTransform,
  });
  await server.register(swaggerUi, { routePrefix: "/docs" });

  for (const routes of [
    itemRoutes,
    sessionRoutes,
    fileRoutes,
    mcpRoute,
    personRoutes,
    startRoutes,
    inboxRoutes,
    agentRoutes,
    oversightRoutes,
  ]) {
    server.register(async (scope) => routes(scope, services));
  }
  server.get("/openapi.json", { schema: { hide: true } }, () => server.swagger());
  server.get("/healthz", { schema: { summary: "The process is alive" } }, () => ({ ok: true }));
  server.get(
    "/readyz",
    { schema: { summary: "The database and Slack are both usable" } },
    async (_request, reply) => {
      const why = await services.whyNotReady();
      return why ? sendProblem(reply, new Refusal("unavailable", why)) : { ok: true };
    },
  );
  return server;
}

/** Every body is JSON, whatever its label: curl sends a form's type unless told otherwise. */
function speakJson(server: FastifyInstance) {
  server.removeAllContentTypeParsers();
  server.addContentTypeParser<Buffer>("*", { parseAs: "buffer" }, (_request, bytes, done) => {
    if (isCrowded(bytes)) return done(new Refused(CROWDED));
    let body: unknown;
    try {
      body = bytes.length > 0 ? JSON.parse(utf8.decode(bytes)) : undefined;
    } catch (error) {
      return done(
        new Refused(
          new Refusal("invalid_request", `The body is not JSON in UTF-8: ${(error as Error).message}`),
        ),
      );
    }
    done(null, body);
  });
  server.setValidatorCompiler<z.ZodType>(({ schema }) => (input) => {
    const value = parseRequest(schema, input ?? {});
    return value instanceof Refusal ? { error: new Refused(value) } : { value };
  });
  // Response schemas are for the API's description. Tests hold the answers to them.
  server.setSerializerCompiler(() => JSON.stringify);
}

/** The route, never the address: a session's name is the agent's text. */
function logRequests(server: FastifyInstance) {
  server.addHook("onResponse", (request, reply, done) => {
    const route = request.routeOptions.url;
    const { id } = (request.params ?? {}) as { id?: string };
    const itemId = request.itemId || (id?.startsWith("itm_") ? id : undefined);
    const level = route === "/healthz" || route === "/readyz" ? "debug" : "info";
    const ms = Math.round(reply.elapsedTime);
    request.log[level]({ method: request.method, route, status: reply.statusCode, itemId, ms }, "request");
    done();
  });
}
