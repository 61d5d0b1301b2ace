import type { FastifyInstance } from "fastify";
import { MAX } from "../wire/bounds.ts";
import { uploadedFile } from "../wire/item.ts";
import { routesFor } from "./routing.ts";
import type { Services } from "./services.ts";

export function fileRoutes(server: FastifyInstance, { auth, agents }: Services) {
  server.removeAllContentTypeParsers();
  server.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));

  routesFor(server, auth, "agent")(
    "POST",
    "/v1/files",
    {
      summary: "Upload an image for an image block. The body is the PNG, JPEG or GIF",
      bodyLimit: MAX.fileBytes,
      gives: { 201: uploadedFile },
    },
    ({ agent, body, reply }) => {
      reply.code(201);
      return agents.upload(agent, Buffer.isBuffer(body) ? body : Buffer.alloc(0));
    },
  );
}
