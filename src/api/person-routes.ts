import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { answering, answerResult, item, itemList } from "../wire/item.ts";
import { name } from "../wire/text.ts";
import { byId, paging, routesFor } from "./routing.ts";
import type { Services } from "./services.ts";

export function personRoutes(server: FastifyInstance, { auth, people, reads }: Services) {
  const route = routesFor(server, auth, "person");

  route(
    "GET",
    "/v1/inboxes/:name/items",
    {
      summary: "List an inbox's items, or wait until the list changes",
      params: z.object({ name }),
      query: z.strictObject(paging),
      gives: { 200: itemList },
    },
    ({ userId, params, query, waiter }) => reads.itemsOfInbox(waiter(query.wait), userId, params.name, query),
  );

  route(
    "GET",
    "/v1/items/:id/view",
    { summary: "Read one item, as a person", params: byId, gives: { 200: item } },
    ({ userId, params }) => people.readByToken(userId, params.id),
  );

  route(
    "POST",
    "/v1/items/:id/answer",
    {
      summary: "Answer one revision of an item",
      params: byId,
      body: answering,
      gives: { 200: answerResult },
    },
    ({ userId, params, body }) => people.answerByToken(userId, params.id, body),
  );

  route(
    "POST",
    "/v1/items/:id/undo",
    { summary: "Undo your answer", params: byId, gives: { 200: item } },
    ({ userId, params }) => people.undoByToken(userId, params.id),
  );
}
