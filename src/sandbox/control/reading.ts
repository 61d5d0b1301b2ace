import type { FastifyInstance } from "fastify";
import { z } from "zod";
import { ImpossibleAction } from "../block-kit/controls.ts";
import { textOf } from "../block-kit/visible-text.ts";
import { TimedOut } from "../driver/until.ts";
import type { StandInSlack } from "../slack.ts";
import type { Message } from "../workspace/messages.ts";
import { describe, waitSeconds, where, who } from "./finding.ts";
import { route } from "./route.ts";

const filter = { containing: z.string().default(""), wait: waitSeconds.default(0) };

export function readingRoutes(server: FastifyInstance, slack: StandInSlack): void {
  async function matching(list: () => Message[], { containing, wait }: z.infer<z.ZodObject<typeof filter>>) {
    const look = () => list().filter((message) => textOf(message).includes(containing));
    await slack
      .until(() => look().length, wait * 1000)
      .catch((error: unknown) => {
        if (!(error instanceof TimedOut)) throw error;
      });
    return { messages: look().map(describe) };
  }

  route(
    server,
    "GET /messages",
    { ...filter, channel: where.channel, thread: z.string().optional() },
    (query) => {
      const channel = slack.directory.conversation(query.channel)?.id;
      if (!channel) throw new ImpossibleAction(`There is no conversation ${query.channel}.`);
      const { thread: ts } = query;
      return matching(() => (ts ? slack.thread({ channel, ts }) : slack.messages(channel)), query);
    },
  );

  route(server, "GET /notices", { ...filter, ...who }, (query) =>
    matching(() => slack.as(query.user).notices(), query),
  );

  route(server, "GET /views", who, ({ user }) => {
    const [modal, home] = [slack.as(user).modal(), slack.as(user).home()];
    return { modal: modal && describe(modal), home: home && describe(home) };
  });

  route(server, "GET /calls", { method: z.string().optional() }, ({ method }) => ({
    calls: slack.calls(method),
  }));
  route(server, "GET /refusals", {}, () => ({ refusals: slack.refusals }));
}
