import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { matchingControls } from "../block-kit/controls.ts";
import type { ControlQuery } from "../block-kit/controls.ts";
import { controlOffering } from "../driver/entries.ts";
import type { StandInSlack } from "../slack.ts";
import { describe, findMessage, findSurface, where, whichMessage, whichSurface, who } from "./finding.ts";
import { route } from "./route.ts";

const options = z.array(z.union([z.string(), z.int().min(0)]));
const value = z.union([z.string(), z.number(), z.boolean(), options, z.null()]);
const control = z.union([
  z.string(),
  z.strictObject({ label: z.string(), after: z.string() }),
  z.strictObject({ blockId: z.string(), actionId: z.string() }),
]);

/** What a person can do, one route each. */
export function actingRoutes(server: FastifyInstance, slack: StandInSlack): void {
  const surfaceWith = (query: Parameters<typeof findSurface>[1] & { control: ControlQuery }) =>
    findSurface(slack, query, (surface) => matchingControls(surface, query.control).length > 0);

  route(server, "POST /click", { ...whichSurface, control }, async (query) => ({
    ack: await slack.as(query.user).click(await surfaceWith(query), query.control),
  }));

  route(server, "POST /enter", { ...whichSurface, control, value }, async (query) => ({
    ack: await slack.as(query.user).enter(await surfaceWith(query), query.control, query.value),
  }));

  route(server, "POST /select", { ...whichSurface, options }, async (query) => {
    const surface = await findSurface(slack, query, (found) =>
      Boolean(controlOffering(found, query.options)),
    );
    return { ack: await slack.as(query.user).select(surface, query.options) };
  });

  const values = z.union([z.string(), z.record(z.string(), value)]).optional();
  route(server, "POST /submit", { ...who, wait: whichMessage.wait, values }, async (query) => {
    await findSurface(slack, { ...query, channel: "", on: "modal" }, () => true);
    const { modal, ...submission } = await slack.as(query.user).submit(query.values);
    return { ...submission, modal: modal && describe(modal) };
  });

  route(server, "POST /close", { ...who, all: z.boolean().optional() }, async ({ user, all }) => ({
    ack: await slack.as(user).closeModal({ all }),
  }));

  route(
    server,
    "POST /reply",
    { ...whichMessage, text: z.string(), broadcast: z.boolean().optional() },
    async (query) => {
      const root = await findMessage(slack, query, (message) => !message.visibleTo);
      const { message, ack } = await slack
        .as(query.user)
        .reply(root, query.text, { broadcast: query.broadcast });
      return { ts: message.ts, ack };
    },
  );

  route(server, "POST /say", { ...where, text: z.string() }, async ({ user, channel, text }) => {
    const { message, ack } = await slack.as(user).say(channel, text);
    return { ts: message.ts, ack };
  });

  route(server, "POST /delete", { ...whichMessage, ts: z.string() }, async (query) => ({
    ack: await slack.as(query.user).delete(await findMessage(slack, query)),
  }));

  route(server, "POST /command", { ...where, text: z.string().startsWith("/") }, async (query) => ({
    ack: await slack.as(query.user).command(query.text, query.channel),
  }));

  route(server, "POST /home", who, async ({ user }) => ({ ack: await slack.as(user).visitHome() }));
}
