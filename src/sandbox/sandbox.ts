import { z } from "zod";
import { SampleAgent } from "./agent/sample-agent.ts";
import type { BotAccess } from "./agent/sample-agent.ts";
import { ImpossibleAction } from "./block-kit/controls.ts";
import { actingRoutes } from "./control/acting.ts";
import { faultRoutes } from "./control/faults.ts";
import { pageRoutes } from "./control/page.ts";
import { readingRoutes } from "./control/reading.ts";
import { route, speakJson } from "./control/route.ts";
import { loopbackServer } from "./loopback-server.ts";
import { StandInSlack } from "./slack.ts";
import type { SlackOptions } from "./slack.ts";

/** The stand-in Slack with its page and its HTTP interface. */
export type Sandbox = StandInSlack & {
  /** Gives the page its sample asks, which it posts to this bot as this agent. */
  playAgent: (bot: BotAccess) => void;
};

export async function startSandbox(options: SlackOptions = {}): Promise<Sandbox> {
  const server = loopbackServer();
  const slack = new StandInSlack(server, options);
  let agent: SampleAgent | undefined;
  const connectedAgent = () => {
    if (agent) return agent;
    throw new ImpossibleAction("The bot has not started yet.");
  };

  server.register(async (scope) => {
    speakJson(scope);
    readingRoutes(scope, slack);
    actingRoutes(scope, slack);
    faultRoutes(scope, slack);
    pageRoutes(scope, slack, () => agent?.panel);
    route(scope, "POST /samples/ask", { name: z.string() }, ({ name }) => connectedAgent().ask(name));
    route(scope, "POST /samples/revise", { key: z.string() }, ({ key }) => connectedAgent().revise(key));
    route(scope, "POST /samples/close", { key: z.string() }, ({ key }) => connectedAgent().takeBack(key));
  });
  server.addHook("onClose", async () => agent?.close());
  await slack.listen(options.port);

  const changed = () => slack.workspace.emit("change");
  return Object.assign(slack, {
    playAgent(bot: BotAccess) {
      agent = new SampleAgent(bot, changed);
      changed();
    },
  });
}
