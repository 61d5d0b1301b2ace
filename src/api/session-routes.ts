import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { sessionOf } from "../inbox/sessions.ts";
import { MAX } from "../wire/bounds.ts";
import { session, sessionList, sessionUpdate } from "../wire/session.ts";
import { sessionName } from "../wire/text.ts";
import { routesFor } from "./routing.ts";
import type { Services } from "./services.ts";

const named = z.object({ name: sessionName });

export function sessionRoutes(server: FastifyInstance, { auth, agents, store, guard }: Services) {
  const route = routesFor(server, auth, "agent");

  route(
    "PUT",
    "/v1/sessions/:name",
    {
      summary: "Set a session's webhook, label or state",
      params: named,
      body: sessionUpdate,
      gives: { 200: session },
    },
    async ({ agent, params, body }) =>
      (await guard.refuse(body.webhookUrl)) ?? agents.updateSession(agent, params.name, body),
  );

  route(
    "GET",
    "/v1/sessions",
    {
      summary: "List sessions",
      query: z.strictObject({ page: sessionName.optional() }),
      gives: { 200: sessionList },
    },
    async ({ agent, query }) => {
      const found = await store.sessions.list(agent.id, query.page ?? "", MAX.sessionsListed + 1);
      const sessions = found
        .slice(0, MAX.sessionsListed)
        .map(({ name, settings }) => sessionOf(name, settings));
      return { sessions, nextPage: found.length > sessions.length ? sessions.at(-1)?.name : undefined };
    },
  );

  route(
    "GET",
    "/v1/sessions/:name",
    { summary: "Read a session", params: named, gives: { 200: session } },
    ({ agent, params }) => agents.session(agent, params.name),
  );

  route(
    "DELETE",
    "/v1/sessions/:name",
    { summary: "Say that a session has ended", params: named },
    ({ agent, params }) => agents.endSession(agent, params.name),
  );
}
