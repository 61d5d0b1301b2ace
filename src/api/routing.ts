import type { FastifyInstance, FastifyReply, FastifyRequest, HTTPMethods } from "fastify";
import { z } from "zod";
import type { Waiter } from "../relay/waits.ts";
import { DEFAULT_SESSION, EVERY_SESSION, MAX } from "../wire/bounds.ts";
import { problem } from "../wire/problem.ts";
import { Refusal } from "../wire/refusals.ts";
import { clientKey, id, sessionName } from "../wire/text.ts";
import type { Authenticator, Caller } from "./auth.ts";
import { Refused, sendProblem } from "./problems.ts";
import { whenOver } from "./when-over.ts";

declare module "fastify" {
  interface FastifyRequest {
    caller: Caller | null;
    /** For the log. */
    itemId: string;
  }
}

interface Route<Params, Query, Body> {
  summary: string;
  params?: z.ZodType<Params>;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  headers?: z.ZodType;
  /** What it answers with, by status. Left out, it answers 204. */
  gives?: Record<number, z.ZodType>;
  bodyLimit?: number;
}

type Call<Kind, Params, Query, Body> = Extract<Caller, { kind: Kind }> & {
  params: Params;
  query: Query;
  body: Body;
  request: FastifyRequest;
  reply: FastifyReply;
  waiter: (seconds?: number) => Waiter;
};

/** Gives a function that adds routes for one kind of token. A handler returns its answer, or a refusal. */
export function routesFor<Kind extends Caller["kind"]>(
  server: FastifyInstance,
  auth: Authenticator,
  kind: Kind,
) {
  // Before the body is read, so that a stranger costs us nothing.
  const onRequest = async (request: FastifyRequest) => {
    const caller = await request.ticket.during(() => auth.require(kind, request.headers.authorization));
    // Thrown, since Fastify goes on to the handler unless the answer has left, and a refusal may be held back.
    if (caller instanceof Refusal) throw new Refused(caller);
    request.caller = caller;
  };

  const waiterFor = (request: FastifyRequest, reply: FastifyReply, seconds = 0): Waiter => ({
    id: request.ticket.token,
    seconds,
    async recheck() {
      const caller = await auth.require(kind, request.headers.authorization);
      return caller instanceof Refusal ? caller : undefined;
    },
    onGone: (callback) => whenOver(reply, callback),
    ticket: request.ticket,
  });

  return <Params, Query, Body>(
    method: HTTPMethods,
    url: string,
    { summary, params, query, body, headers, gives, bodyLimit }: Route<Params, Query, Body>,
    handle: (call: Call<Kind, Params, Query, Body>) => Promise<unknown>,
  ) =>
    server.route({
      method,
      url,
      bodyLimit,
      onRequest,
      schema: {
        summary,
        tags: [kind],
        security: [{ [kind]: [] }],
        ...(params && { params }),
        ...(query && { querystring: query }),
        ...(body && { body }),
        ...(headers && { headers }),
        response: { ...(gives ?? { 204: z.undefined() }), default: problem },
      },
      async handler(request, reply) {
        const waiter = (seconds?: number) => waiterFor(request, reply, seconds);
        const { caller, params: named, query: asked, body: sent } = request;
        // The hook and the schemas above have seen to these types.
        const call = { ...caller, params: named, query: asked, body: sent, request, reply, waiter };
        const result = await request.ticket.inTurn(() => handle(call as Call<Kind, Params, Query, Body>));
        if (result instanceof Refusal) return sendProblem(reply, result);
        return result === undefined ? reply.code(204).send() : result;
      },
    });
}

export const byId = z.object({
  id: z.string().refine((value) => !value.includes("\0"), "must not contain a NUL"),
});

export const idempotencyHeader = z.looseObject({ "idempotency-key": clientKey.optional() });

export const wait = z.coerce
  .number("must be a number of seconds")
  .min(0)
  .max(MAX.waitSeconds, `must be at most ${MAX.waitSeconds} seconds`)
  .optional()
  .describe("Seconds to hold the request while there is nothing new.");

export const paging = { wait, cursor: z.string().max(64).optional(), page: id.optional() };

export const sessionFilter = z
  .union([z.literal(EVERY_SESSION), sessionName], { error: `must be a session's name, or ${EVERY_SESSION}` })
  .default(DEFAULT_SESSION)
  .transform((session) => (session === EVERY_SESSION ? undefined : session));
