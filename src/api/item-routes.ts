import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { deliveryList } from "../wire/delivery.ts";
import { item, itemList, postedItem } from "../wire/item.ts";
import { closing, commenting, itemKey, post } from "../wire/post.ts";
import { Refusal } from "../wire/refusals.ts";
import { clientKey } from "../wire/text.ts";
import { byId, idempotencyHeader, paging, routesFor, sessionFilter, wait } from "./routing.ts";
import type { Services } from "./services.ts";

export function itemRoutes(server: FastifyInstance, { auth, posts, agents, reads }: Services) {
  const route = routesFor(server, auth, "agent");

  route(
    "POST",
    "/v1/items",
    {
      summary: "Post or revise an item",
      body: post,
      headers: idempotencyHeader,
      gives: { 200: postedItem.describe("Nothing changed."), 201: postedItem.describe("A new revision.") },
    },
    async ({ agent, body, request, reply }) => {
      const posted = await posts.post(agent, body, request.headers["idempotency-key"]?.toString());
      if (posted instanceof Refusal) return posted;
      request.itemId = posted.item.id;
      reply.code(posted.created ? 201 : 200);
      return posted.item;
    },
  );

  route(
    "GET",
    "/v1/items/:id",
    {
      summary: "Read an item, or wait until it settles or leaves a revision",
      params: byId,
      query: z.strictObject({ wait, revision: z.coerce.number().int().min(1).optional() }),
      gives: { 200: item },
    },
    ({ agent, params, query, waiter }) => reads.item(waiter(query.wait), agent, params.id, query.revision),
  );

  route(
    "GET",
    "/v1/items",
    {
      summary: "List items, or wait until the list changes",
      query: z.strictObject({
        session: sessionFilter,
        key: itemKey.optional(),
        status: z
          .literal("open", 'must be "open", or left out')
          .optional()
          .describe("Only open items. Such a list shows no answer, so it ends nobody's Undo."),
        ...paging,
      }),
      gives: { 200: itemList },
    },
    ({ agent, query, waiter }) => reads.itemsOfAgent(waiter(query.wait), agent, query),
  );

  route(
    "POST",
    "/v1/items/:id/close",
    { summary: "Take an item back", params: byId, body: closing, gives: { 200: item } },
    ({ agent, params, body }) => agents.close(agent, params.id, body),
  );

  route(
    "POST",
    "/v1/items/:id/comments",
    { summary: "Write in the card's thread", params: byId, body: commenting, gives: { 201: item } },
    ({ agent, params, body, reply }) => {
      reply.code(201);
      return agents.comment(agent, params.id, body.text);
    },
  );

  route(
    "GET",
    "/v1/deliveries",
    {
      summary: "Read the mailbox, or wait for mail",
      query: z.strictObject({
        session: sessionFilter,
        wait,
        runner: clientKey
          .optional()
          .describe("Only the sessions that this runner claimed, and unclaimed starts."),
        starts: z.stringbool().default(true).describe("With `runner`: false leaves out unclaimed starts."),
      }),
      gives: { 200: deliveryList },
    },
    ({ agent, query: { wait: seconds, ...filter }, waiter }) => reads.mailbox(waiter(seconds), agent, filter),
  );

  route(
    "POST",
    "/v1/deliveries/:id/ack",
    { summary: "Acknowledge a delivery", params: byId, gives: { 200: z.object({ id: z.string() }) } },
    async ({ agent, params }) => (await agents.acknowledge(agent, params.id)) ?? params,
  );
}
