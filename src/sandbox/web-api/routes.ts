import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { parsedIfJson } from "../parsed-if-json.ts";
import { receiveUpload } from "./files.ts";
import type { Args } from "./method.ts";
import type { Answer, WebApi } from "./web-api.ts";

const JSON_ARGUMENTS = ["blocks", "view", "metadata", "files"];
const UPLOAD_BYTES = 64 * 1024 * 1024;
const jsonBody = z.record(z.string(), z.unknown());

type Route = { Params: { id: string }; Querystring: Args; Body: Buffer | undefined };

/** What an app calls: the Web API, response URLs, and file uploads. */
export function webApiRoutes(server: FastifyInstance, api: WebApi): void {
  const { workspace, scopes } = api.context;
  server.removeAllContentTypeParsers();
  server.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));

  server.all<Route>("/api/:id", async (request, reply) => {
    const { token, ...args } = argumentsOf(request);
    // An app-level token is taken only in the header, and one in the body spoils the call.
    const isMisplaced = token !== undefined && request.params.id === "apps.connections.open";
    const bearer = !isMisplaced && (request.headers.authorization?.replace(/^Bearer /, "") ?? token);
    const answer = await api.call(request.params.id, args, typeof bearer === "string" ? bearer : undefined);
    return send(reply.header("x-oauth-scopes", scopes.join(",")), answer);
  });

  server.post<Route>("/respond/:id", async (request, reply) => {
    const answer = await api.call("response_url", {
      ...argumentsOf(request),
      response_id: request.params.id,
    });
    // Unlike the Web API, a response URL refuses with an HTTP status.
    if (answer.status !== 200 || answer.body.ok) return send(reply, answer);
    return send(reply, { ...answer, status: answer.body.error?.endsWith("_url") ? 404 : 400 });
  });

  server.post<Route>("/upload/:id", { bodyLimit: UPLOAD_BYTES }, async ({ params, body, headers }, reply) => {
    const upload = workspace.uploads.get(params.id);
    const taken = upload && body && (await receiveUpload(upload, body, headers["content-type"]));
    return taken ? `OK - ${upload.length}` : reply.code(400).send("The upload is not the one announced.");
  });

  server.get<Route>("/files/:id", ({ params }, reply) => {
    const upload = workspace.uploads.get(params.id);
    return upload?.mimetype ? reply.type(upload.mimetype).send(upload.bytes) : reply.code(404).send();
  });
}

function argumentsOf({ body, query, headers }: FastifyRequest<Route>): Args {
  const text = body?.toString() ?? "";
  const sent = headers["content-type"]?.startsWith("application/json")
    ? jsonBody.safeParse(parsedIfJson(text)).data
    : Object.fromEntries(new URLSearchParams(text));
  const args: Args = { ...query, ...sent };
  for (const name of JSON_ARGUMENTS) {
    const value = args[name];
    if (typeof value === "string") args[name] = parsedIfJson(value);
  }
  return args;
}

function send(reply: FastifyReply, { status, body, retryAfter }: Answer): FastifyReply {
  if (status === 0) {
    reply.hijack().raw.socket?.resetAndDestroy();
    return reply;
  }
  if (retryAfter !== undefined) reply.header("retry-after", retryAfter);
  return reply.code(status).send(body);
}
