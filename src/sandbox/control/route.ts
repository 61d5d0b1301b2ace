import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { ImpossibleAction } from "../block-kit/controls.ts";
import { parsedIfJson } from "../parsed-if-json.ts";

/** Reads every body as JSON, so that `curl -d` needs no header, and answers refusals as `{error}`. */
export function speakJson(server: FastifyInstance): void {
  server.removeAllContentTypeParsers();
  server.addContentTypeParser<string>("*", { parseAs: "string" }, (_request, body, done) => {
    done(null, parsedIfJson(body));
  });
  server.setErrorHandler((error, _request, reply) => {
    if (error instanceof z.ZodError) return reply.code(400).send({ error: z.prettifyError(error) });
    if (error instanceof ImpossibleAction) return reply.code(409).send({ error: error.message });
    throw error;
  });
}

/** A route under /sandbox, whose input is its query string for a GET and its body otherwise. */
export function route<Shape extends z.ZodRawShape>(
  server: FastifyInstance,
  address: `${"GET" | "POST" | "DELETE"} /${string}`,
  shape: Shape,
  handle: (input: z.infer<z.ZodObject<Shape>>) => Promise<object | void> | object | void,
): void {
  const [method = "", path] = address.split(" ");
  const schema = z.strictObject(shape, {
    error: ({ code }) => (code === "invalid_type" ? "The body must be a JSON object." : undefined),
  });
  server.route({
    method,
    url: `/sandbox${path}`,
    handler: async ({ query, body }) =>
      (await handle(schema.parse((method === "GET" ? query : body) ?? {}))) ?? {},
  });
}
