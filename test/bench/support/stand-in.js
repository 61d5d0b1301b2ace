import { startAskwire } from "./askwire.js";
import { createDatabase } from "./database.js";
import { importBuilt } from "./processes.js";
import { onCleanUp } from "./scope.js";

const { labelsOf, startSlack, textOf } = await importBuilt("sandbox/slack.js");
export { labelsOf, textOf };

/** The built server on the sandbox's strict Slack. */
export async function startOnStandIn(options, { embedded, rateLimits, ...settings }) {
  const slack = await startSlack({ rateLimits, callLog: Boolean(rateLimits) });
  onCleanUp(() => slack.close());
  const database = embedded ? undefined : await createDatabase();
  const server = await startAskwire(options, { slack, databaseUrl: database?.url, ...settings });
  if (!settings.socket) slack.sendEventsTo(`${server.url}/slack/events`);
  return { slack, database, server };
}
