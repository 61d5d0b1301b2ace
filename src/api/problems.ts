import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { isOutage } from "../store/database.ts";
import { problemOf } from "../wire/problem.ts";
import { Refusal } from "../wire/refusals.ts";

/** Carries a refusal through the parts of Fastify that take only errors. */
export class Refused extends Error {
  readonly refusal: Refusal;

  constructor(refusal: Refusal) {
    super(refusal.detail);
    this.refusal = refusal;
  }
}

export function sendProblem(reply: FastifyReply, refusal: Refusal) {
  const problem = problemOf(refusal);
  if (refusal.retryAfterSeconds) reply.header("retry-after", refusal.retryAfterSeconds);
  if (problem.status === 401) reply.header("www-authenticate", "Bearer");
  return reply.code(problem.status).type("application/problem+json").send(JSON.stringify(problem));
}

const DATABASE_DOWN = new Refusal("unavailable", "The database cannot be reached. Try again shortly.", {
  retryAfterSeconds: 1,
});

function refusalFor(error: FastifyError, request: FastifyRequest) {
  if (error instanceof Refused) return error.refusal;
  if (error.statusCode === 413) {
    return new Refusal(
      "too_large",
      `The body is over this route's limit of ${request.routeOptions.bodyLimit} bytes.`,
    );
  }
  if (error.statusCode === 415)
    return new Refusal("unsupported_media_type", "The Content-Type header is not valid.");
  if (error.statusCode && error.statusCode < 500) return new Refusal("invalid_request", error.message);
  request.log.error({ err: error }, "a request failed");
  if (isOutage(error)) return DATABASE_DOWN;
  return new Refusal(
    "internal_error",
    `Something went wrong in Askwire. Its log has more, under request ${request.id}.`,
  );
}

export const handleError = (error: FastifyError, request: FastifyRequest, reply: FastifyReply) =>
  void sendProblem(reply, refusalFor(error, request));
