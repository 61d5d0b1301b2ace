import { type Readable, Transform } from "node:stream";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { sha256 } from "../inbox/ids.ts";
import { MAX } from "../wire/bounds.ts";
import { Refusal } from "../wire/refusals.ts";
import { tokenIn } from "./auth.ts";
import { Load, type Ticket } from "./load.ts";
import { Refused, sendProblem } from "./problems.ts";
import { RefusalPace } from "./refusal-pace.ts";
import { TokenlessBodies } from "./tokenless.ts";
import { whenOver } from "./when-over.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Only on the routes that take a token. */
    ticket: Ticket;
  }
}

/** The count of requests bounds the memory of answers that are smaller than this. */
const LARGE_ANSWER = 16 * 1024;

/** They count as one caller, since anyone can make up more tokens. */
const STRANGERS = "";

/** Of the token alone, so that spelling its header another way gains no second share. */
const tokenOf = ({ headers }: FastifyRequest) => sha256(tokenIn(headers.authorization));

/** Turns work away before it takes up memory: requests as they come, bodies before they are read. */
export function admitWithinBounds(server: FastifyInstance) {
  const load = new Load();
  const pace = new RefusalPace();
  const tokenless = new TokenlessBodies();
  server.server.maxConnections = MAX.connections;
  server.decorateRequest("ticket");

  server.addHook("onRequest", (request, reply, done) => {
    if (!request.routeOptions.schema?.security) return done();
    const ticket = load.admit(tokenOf(request));
    if (ticket instanceof Refusal) return void sendProblem(reply, ticket);
    request.ticket = ticket;
    whenOver(reply, () => ticket.close());
    done();
  });

  // This runs once the token has been checked.
  server.addHook("preParsing", (request, reply, body, done) => {
    if (request.method === "GET") return done();
    const reserve = (bytes: number) => {
      if (request.ticket) return request.ticket.reserve(bytes);
      tokenless.grow(request.raw, bytes);
      return undefined;
    };
    if (!request.ticket) whenOver(reply, () => tokenless.forget(request.raw));
    if (request.headers["transfer-encoding"]) return done(null, metered(body, reply, reserve));
    const declared = Number(request.headers["content-length"]);
    // Past the route's limit Fastify refuses it unread.
    const refusal = declared > 0 && declared <= request.routeOptions.bodyLimit && reserve(declared);
    done(refusal ? new Refused(refusal) : null);
  });

  server.addHook("onSend", (request, reply, answer, done) => {
    if (isRefusalInFlood(request, reply)) {
      // A stranger must not keep a place while it waits.
      if (reply.statusCode === 401) request.ticket.close();
      const token = tokenOf(request);
      return pace.hold(load.proven.has(token) ? token : STRANGERS, reply, () => done(null, answer));
    }
    const isLarge = request.ticket && typeof answer === "string" && answer.length > LARGE_ANSWER;
    done(null, isLarge ? keptUntilRead(request, reply, answer) : answer);
  });

  server.addHook("preClose", (done) => {
    pace.close();
    done();
  });
}

/** A known token that makes few requests at once is told at once, whatever others do. */
function isRefusalInFlood({ routeOptions, ticket }: FastifyRequest, { statusCode }: FastifyReply) {
  if (statusCode < 400 || statusCode >= 500 || !routeOptions.schema?.security) return false;
  return !ticket || statusCode === 401 || ticket.isOneOfMany;
}

/** A body of no stated length is charged for as it comes. */
function metered(body: Readable, reply: FastifyReply, reserve: (bytes: number) => Refusal | undefined) {
  const meter = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const refusal = reserve(chunk.length);
      done(refusal && new Refused(refusal), chunk);
    },
  });
  // Fastify stops listening once it has refused a body, and an error that nobody hears ends the process.
  meter.on("error", () => {});
  // Node would discard a body that nobody read, but not one that is piped.
  whenOver(reply, () => body.unpipe(meter).resume());
  return body.on("error", (error) => meter.destroy(error)).pipe(meter);
}

function keptUntilRead({ ticket, socket }: FastifyRequest, reply: FastifyReply, answer: string) {
  // A string would stay on the heap beside the copy that the socket makes.
  const bytes = Buffer.from(answer);
  // By then the system has taken most answers whole.
  setImmediate(() => {
    if (!reply.raw.writableFinished && !ticket.keepsAnswer(bytes.length)) socket.destroy();
  });
  return bytes;
}
