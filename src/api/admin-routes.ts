import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { agentOf, noSuch } from "../inbox/for-admins.ts";
import type { InboxRecord } from "../store/records.ts";
import { agent, agentList, agentPatch, agentSecrets, newAgent, rotation } from "../wire/agent.ts";
import { auditPage, tokenHolders } from "../wire/audit.ts";
import { inbox, inboxList, inboxPatch, inboxSettings } from "../wire/inbox.ts";
import { Refusal } from "../wire/refusals.ts";
import { id, name, timestamp, userId } from "../wire/text.ts";
import { routesFor } from "./routing.ts";
import type { Services } from "./services.ts";

const named = z.object({ name });
const iso = (time: number) => new Date(time).toISOString();
const inboxOf = (record: InboxRecord & { plan?: string | null }) => ({
  name: record.name,
  ...record.rules,
  plan: record.plan ?? undefined,
});

export function inboxRoutes(server: FastifyInstance, { auth, admin, store }: Services) {
  const route = routesFor(server, auth, "admin");
  const one = "/v1/admin/inboxes/:name";

  route(
    "GET",
    "/v1/admin/inboxes",
    { summary: "List inboxes, without their plans", gives: { 200: inboxList } },
    async () => ({
      inboxes: (await store.inboxes.list()).map(inboxOf),
    }),
  );

  route(
    "GET",
    one,
    { summary: "Read an inbox's rules", params: named, gives: { 200: inbox } },
    async ({ params }) => {
      const found = await store.inboxes.find(params.name);
      return found
        ? inboxOf({ ...found, plan: (await store.starts.readPlan(found.id))?.text })
        : noSuch("inbox", params.name);
    },
  );

  route(
    "PUT",
    one,
    {
      summary: "Create an inbox, or replace all its rules",
      params: named,
      body: inboxSettings,
      gives: { 200: inbox },
    },
    async ({ params, body }) => {
      const saved = await admin.putInbox(params.name, body);
      return saved instanceof Refusal ? saved : inboxOf(saved);
    },
  );

  route(
    "PATCH",
    one,
    { summary: "Change some of an inbox's rules", params: named, body: inboxPatch, gives: { 200: inbox } },
    async ({ params, body }) => {
      const saved = await admin.patchInbox(params.name, body);
      return saved instanceof Refusal ? saved : inboxOf(saved);
    },
  );

  route("DELETE", one, { summary: "Delete an inbox and all that it holds", params: named }, ({ params }) =>
    admin.deleteInbox(params.name),
  );
}

export function agentRoutes(server: FastifyInstance, { auth, admin, store, guard }: Services) {
  const route = routesFor(server, auth, "admin");
  const one = "/v1/admin/agents/:name";

  route("GET", "/v1/admin/agents", { summary: "List agents", gives: { 200: agentList } }, async () => ({
    agents: (await store.agents.list()).map(agentOf),
  }));

  route(
    "POST",
    "/v1/admin/agents",
    { summary: "Create an agent. Its secrets are shown once", body: newAgent, gives: { 201: agentSecrets } },
    async ({ body, reply }) => {
      reply.code(201);
      return (await guard.refuse(body.webhookUrl)) ?? admin.createAgent(body);
    },
  );

  route(
    "PATCH",
    one,
    { summary: "Change an agent", params: named, body: agentPatch, gives: { 200: agent } },
    async ({ params, body }) => (await guard.refuse(body.webhookUrl)) ?? admin.patchAgent(params.name, body),
  );

  route(
    "POST",
    `${one}/rotate`,
    {
      summary: "Replace an agent's token and webhook secret",
      params: named,
      body: rotation,
      gives: { 200: agentSecrets },
    },
    ({ params, body }) => admin.rotateAgent(params.name, body.overlapSeconds),
  );

  route(
    "DELETE",
    one,
    { summary: "Revoke an agent, close its open items and end its sessions", params: named },
    ({ params }) => admin.deleteAgent(params.name),
  );
}

export function oversightRoutes(server: FastifyInstance, services: Services) {
  const { auth, people, store, metrics } = services;
  const route = routesFor(server, auth, "admin");

  route(
    "GET",
    "/v1/admin/sockets",
    {
      summary: "Count the Slack app's Socket Mode connections",
      gives: { 200: z.object({ open: z.int(), appId: z.string().optional() }) },
    },
    () =>
      services
        .countSockets()
        .catch(() => new Refusal("unavailable", "Slack's sockets could not be counted.")),
  );

  route(
    "GET",
    "/metrics",
    { summary: "Metrics, for Prometheus", gives: { 200: z.string() } },
    async ({ reply }) => {
      const { contentType, text } = await metrics.render();
      reply.type(contentType);
      return text;
    },
  );

  route(
    "GET",
    "/v1/admin/people",
    { summary: "List who holds a token", gives: { 200: tokenHolders } },
    async () => ({
      people: (await store.people.list()).map((person) => ({ ...person, issuedAt: iso(person.issuedAt) })),
    }),
  );

  route(
    "DELETE",
    "/v1/admin/people/:slackUserId",
    { summary: "Revoke a person's token", params: z.object({ slackUserId: userId }) },
    async ({ params }) =>
      (await people.revokeToken(params.slackUserId))
        ? undefined
        : new Refusal("not_found", "That person has no token."),
  );

  route(
    "GET",
    "/v1/admin/audit",
    {
      summary: "Read the audit trail, oldest first",
      query: z.strictObject({
        item: id.optional(),
        since: z
          .union([timestamp, z.iso.date()], { error: "must be an ISO 8601 date, or a time with a zone" })
          .optional(),
        page: z
          .string()
          .regex(/^\d{1,15}-\d{1,15}$/, "must be a reply's nextPage")
          .optional(),
      }),
      gives: { 200: auditPage },
    },
    async ({ query }) => {
      const since = query.since === undefined ? undefined : Date.parse(query.since);
      const [at, eventId] = query.page?.split("-").map(Number) ?? [];
      const after = at === undefined || eventId === undefined ? undefined : { at, id: eventId };
      const { rows, more } = await store.audit.page({ itemId: query.item, since, after });
      const events = rows.map((row) => ({
        id: row.id,
        at: iso(row.at),
        item: row.itemId ?? undefined,
        ...row.event,
      }));
      const last = more ? rows.at(-1) : undefined;
      return { events, nextPage: last && `${last.at}-${last.id}` };
    },
  );
}
