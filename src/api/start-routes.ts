import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { PATIENT_MS } from "../inbox/directory.ts";
import { DEFAULT_SESSION } from "../wire/bounds.ts";
import { Refusal } from "../wire/refusals.ts";
import { session } from "../wire/session.ts";
import { claiming, plan, planEdit, sessionMessage, started, starting } from "../wire/start.ts";
import { name, sessionName } from "../wire/text.ts";
import { idempotencyHeader, routesFor } from "./routing.ts";
import type { Services } from "./services.ts";

const ofInbox = z.object({ name });
const ofSession = z.object({ name: sessionName });
const asSession = z.strictObject({ session: sessionName.default(DEFAULT_SESSION) });

export function startRoutes(server: FastifyInstance, { auth, agents, people, starts }: Services) {
  const route = routesFor(server, auth, "agent");

  routesFor(server, auth, "person")(
    "POST",
    "/v1/inboxes/:name/starts",
    {
      summary: "Start an agent, on a task or on the plan",
      params: ofInbox,
      body: starting,
      gives: { 200: started.describe("A repeat."), 201: started },
    },
    async ({ userId, params, body, reply }) => {
      const inbox = await people.findInbox(userId, params.name);
      const result = inbox instanceof Refusal ? inbox : await starts.start(userId, inbox, body, PATIENT_MS);
      if (result instanceof Refusal) return result;
      reply.code(result.created ? 201 : 200);
      return { session: result.session };
    },
  );

  route(
    "POST",
    "/v1/sessions/:name/claim",
    {
      summary: "Take a started session, as its one runner",
      params: ofSession,
      body: claiming,
      gives: { 200: session },
    },
    ({ agent, params, body }) => agents.claimSession(agent, params.name, body.runner),
  );

  route(
    "POST",
    "/v1/sessions/:name/messages",
    {
      summary: "Write in a started session's thread",
      params: ofSession,
      body: sessionMessage,
      headers: idempotencyHeader,
    },
    ({ agent, params, body, request }) =>
      agents.tellThread(agent, params.name, body.text, request.headers["idempotency-key"]?.toString()),
  );

  route(
    "GET",
    "/v1/inboxes/:name/plan",
    {
      summary: "Read the plan, as a session started on it",
      params: ofInbox,
      query: asSession,
      gives: { 200: plan },
    },
    ({ agent, params, query }) => starts.readPlan(agent, query.session, params.name),
  );

  route(
    "PUT",
    "/v1/inboxes/:name/plan",
    {
      summary: "Rewrite the plan, as a session started on it",
      params: ofInbox,
      query: asSession,
      body: planEdit,
      gives: { 200: plan },
    },
    ({ agent, params, query, body }) => starts.editPlan(agent, query.session, params.name, body),
  );
}
