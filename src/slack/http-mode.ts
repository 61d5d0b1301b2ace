import { createHmac, createSecretKey, type KeyObject, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { FastifyInstance } from "fastify";
import { MAX } from "../wire/bounds.ts";
import { problemOf } from "../wire/problem.ts";
import { Refusal } from "../wire/refusals.ts";
import type { Payload } from "./receiver.ts";

const INTERACTION = "payload=";
const MAX_SKEW_SECONDS = 5 * 60;

const FORGED = new Refusal(
  "unauthorized",
  "The Slack signature is missing, wrong or more than five minutes off.",
);
const UNREADABLE = new Refusal("invalid_request", "The body is not a Slack payload.");
const NOT_HANDLED = new Refusal("unavailable", "The payload could not be handled just now.");

type Receive = (body: Payload, acknowledge: (response?: unknown) => unknown) => Promise<boolean>;

/** Events are JSON, interactions are JSON in a form's one field, and commands are plain forms. */
function parse(raw: string): Payload | undefined {
  try {
    if (raw.startsWith("{")) return JSON.parse(raw) as Payload;
    if (!raw.startsWith(INTERACTION)) return Object.fromEntries(new URLSearchParams(raw));
    // Several times quicker than URLSearchParams, and a click carries its whole message.
    const payload: unknown = JSON.parse(
      decodeURIComponent(raw.slice(INTERACTION.length).replaceAll("+", " ")),
    );
    return typeof payload === "object" && payload !== null ? (payload as Payload) : undefined;
  } catch {
    return undefined;
  }
}

/** Bolt's own check takes any time in the future, and hashes everything three times. */
function isSigned(key: KeyObject, headers: IncomingHttpHeaders, body: Buffer) {
  const timestamp = String(headers["x-slack-request-timestamp"]);
  const isTimely = Math.abs(Number(timestamp) - Date.now() / 1000) <= MAX_SKEW_SECONDS;
  const signature = /^v0=([\da-f]{64})$/.exec(String(headers["x-slack-signature"]))?.[1];
  if (!isTimely || !signature) return false;
  const expected = createHmac("sha256", key).update(`v0:${timestamp}:`).update(body).digest();
  return timingSafeEqual(expected, Buffer.from(signature, "hex"));
}

/** Slack's signed requests, on the same port as everything else. */
export function slackRoute(server: FastifyInstance, signingSecret: string, receive: Receive) {
  const key = createSecretKey(signingSecret, "utf8");
  server.removeAllContentTypeParsers();
  server.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));

  server.post(
    "/slack/events",
    { bodyLimit: MAX.slackBodyBytes, schema: { hide: true } },
    (request, reply) => {
      const refuse = (refusal: Refusal) => {
        const problem = problemOf(refusal);
        void reply.code(problem.status).type("application/problem+json").send(problem);
      };
      const body = Buffer.isBuffer(request.body) ? request.body : Buffer.alloc(0);
      if (!isSigned(key, request.headers, body)) return refuse(FORGED);

      const payload = parse(body.toString());
      if (!payload) return refuse(UNREADABLE);
      if (payload.type === "url_verification") return void reply.send({ challenge: payload.challenge });
      if (payload.ssl_check) return void reply.send();
      void receive(payload, (response) => void reply.send(response)).then((acknowledged) => {
        if (!acknowledged) refuse(NOT_HANDLED);
      });
    },
  );
}
