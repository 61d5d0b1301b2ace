import { request } from "undici";
import { Fault } from "../slack/checks.ts";
import type { Agent } from "../wire/agent.ts";
import type { Inbox } from "../wire/inbox.ts";
import { adminAt, AdminRefused, localUrl } from "./admin-api.ts";
import { dataFolder, keptAdminToken } from "./data-folder.ts";
import type { Environment } from "./kept-settings.ts";

const ANSWER_MS = 5000;

/** The running server that these settings describe, if there is one. ASKWIRE_URL plays no part. */
export async function findLocalServer(env: Environment) {
  const url = localUrl(env);
  const readiness = await request(`${url}/readyz`, {
    signal: AbortSignal.timeout(ANSWER_MS),
  }).catch(() => undefined);
  if (!readiness) return undefined;
  const said = (await readiness.body.json().catch(() => undefined)) as {
    ok?: true;
    code?: string;
    detail?: string;
  } | null;
  const stranger = new Fault(
    `What answers at ${url} is not the Askwire server of ${dataFolder()}.`,
    "Stop it (it may be `askwire sandbox`), choose another PORT, or set ASKWIRE_ADMIN_TOKEN to its token.",
  );
  const isAskwire = said?.ok ?? said?.code === "unavailable";
  if (!isAskwire || !(env.ASKWIRE_ADMIN_TOKEN ?? keptAdminToken())) return stranger;

  const admin = adminAt(url);
  try {
    const { inboxes } = await admin<{ inboxes: Inbox[] }>("GET", "inboxes");
    const { agents } = await admin<{ agents: Agent[] }>("GET", "agents");
    return { url, admin, inboxes, agents, whyNotReady: said?.detail };
  } catch (error) {
    if (error instanceof AdminRefused && error.status < 500) return stranger;
    return new Fault(`The server at ${url} cannot be used.`, (error as Error).message);
  }
}

export type LocalServer = Exclude<Awaited<ReturnType<typeof findLocalServer>>, Fault | undefined>;
