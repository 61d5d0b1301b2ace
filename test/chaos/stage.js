import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import postgres from "postgres";
import { callerOf } from "./agents.js";
import { Fleet } from "./fleet.js";
import { People } from "./people.js";
import { startProxy } from "./proxy.js";
import { startReceiver } from "./receiver.js";

const REPLICAS = 3;
const INBOXES = 40;
const HOLD_SECONDS = 2;

/** A new database on the throwaway server, behind a proxy. Nothing here ever reads it. */
async function createDatabase({ url, control }) {
  const name = `askwire_chaos_${randomUUID().replaceAll("-", "")}`;
  const sql = postgres(url, { max: 1 });
  await sql`create database ${sql(name)}`;
  await sql.end();
  return { control, proxy: await startProxy(Object.assign(new URL(url), { pathname: name }).href) };
}

/** Starts everything that a run needs, all on loopback. `defer` is given each thing's way to stop. */
export async function setStage({ folder, server, seed, history, signal, defer }) {
  const standIn = await import(pathToFileURL(join(folder, "dist/src/sandbox/slack.js")));
  const slack = await standIn.startSlack({ callLog: false, echoes: false });
  defer(() => slack.close());
  const receiver = await startReceiver(history, seed);
  defer(() => receiver.close());
  const database = server && (await createDatabase(server));
  defer(() => database?.proxy.close());

  const env = {
    ...(database && { DATABASE_URL: database.proxy.url }),
    ASKWIRE_ADMIN_TOKEN: randomUUID(),
    ASKWIRE_SLACK_PACE: "off",
    ASKWIRE_WEBHOOK_ALLOW: "127.0.0.1/32",
    SLACK_API_URL: slack.apiUrl,
    SLACK_BOT_TOKEN: slack.botToken,
    SLACK_APP_TOKEN: slack.appToken,
  };
  const fleet = new Fleet({ folder, env, history, size: database ? REPLICAS : 1 });
  defer(() => fleet.stop());
  await fleet.untilListening(fleet.size);

  const callWith = callerOf({ fleet, history, signal });
  async function administer(method, path, fields) {
    const { status, body } = await callWith(env.ASKWIRE_ADMIN_TOKEN)(method, `/v1/admin/${path}`, fields);
    if (status >= 300) throw new Error(`${method} ${path} gave ${status}: ${body.detail}`);
    return body;
  }

  const inboxes = [];
  for (let number = 0; number < INBOXES; number++) {
    const [inbox, channel, undoSeconds] = [`inbox-${number}`, `C${100 + number}`, number % 2 && HOLD_SECONDS];
    slack.directory.addChannel({ id: channel });
    await administer("PUT", `inboxes/${inbox}`, { channel, undoSeconds, postsPerMinute: 1_000_000 });
    inboxes.push({ inbox, channel, holdMs: undoSeconds * 1000 });
  }

  const agents = {};
  for (const route of ["wait", "mailbox", "webhook"]) {
    const { token, webhookSecret } = await administer("POST", "agents", {
      name: `${route}-agent`,
      inboxes: inboxes.map(({ inbox }) => inbox),
      webhookUrl: route === "webhook" ? receiver.url : undefined,
    });
    agents[route] = callWith(token);
    if (route === "webhook") receiver.secret = webhookSecret;
  }
  return { slack, receiver, database, fleet, inboxes, agents, people: new People(slack, standIn, history) };
}
