import { readFileSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { parse } from "yaml";
import { startSlack, textOf } from "../../src/sandbox/slack.ts";
import { createLog } from "../../src/server/log.ts";
import { startOn } from "../../src/server/start.ts";
import { setClockAhead, wipedDatabase } from "./database.ts";
import { httpClient } from "./http.ts";

const ADMIN_TOKEN = "admin-token-for-tests";
const manifest = parse(readFileSync(new URL("../../manifest.yml", import.meta.url), "utf8"));

export const APPROVAL = { key: "deploy", title: "Deploy api 4.2?", response: { type: "approval" } };

/**
 * The real server on a real database, against a stand-in Slack that grants only the manifest's scopes. It has the
 * inbox `default` on C1 with `rules` (no hold, unless given) and the agent `deployer`, owned by U1.
 * A test fails if Slack refused any content, or the server logged an error, unless it sets `bot.expectsTrouble`.
 */
export async function startBot({
  mode = "socket",
  rules = {},
  agent = {},
  settings = {},
  slack: slackOptions = {},
} = {}) {
  const { database, where } = await wipedDatabase();
  const slack = await startSlack({ scopes: manifest.oauth_config.scopes.bot, ...slackOptions });
  const logs = [];
  const log = createLog("debug", { write: (line) => void logs.push(JSON.parse(line)) });
  const servers = [];

  async function launch(port = 0) {
    const { botToken, appToken, signingSecret, apiUrl } = slack;
    const transport = mode === "socket" ? { appToken } : { signingSecret };
    const server = await startOn(
      database,
      {
        ...where,
        host: "127.0.0.1",
        port,
        adminToken: ADMIN_TOKEN,
        webhookAllow: ["127.0.0.0/8"],
        ...settings,
        slack: { botToken, apiUrl, ...transport, ...settings.slack },
      },
      log,
    );
    servers.push(server);
    return server;
  }

  onTestFinished(async () => {
    slack.faults.clear();
    await Promise.all(servers.map((each) => each.stop()));
    await slack.close();
    if (bot.expectsTrouble) return;
    expect(slack.refusals).toEqual([]);
    expect(logs.filter((line) => line.level >= 50)).toEqual([]);
  });

  let server = await launch();
  let aheadMs = 0;
  let frozenAt;
  if (mode === "http") slack.sendEventsTo(`${server.url}/slack/events`);

  const bot = {
    slack,
    logs,
    database,
    sql: database.sql,
    url: server.url,
    expectsTrouble: false,
    as: (token?) => httpClient(() => bot.url, token),
    admin: httpClient(() => bot.url, ADMIN_TOKEN),

    /** An agent's client, with its `webhookSecret`. */
    async addAgent(fields) {
      const { status, body } = await bot.admin.post("/v1/admin/agents", fields);
      expect(status, body.detail).toBe(201);
      return { ...bot.as(body.token), webhookSecret: body.webhookSecret };
    },

    /** A person's client, with a token got as they would get it. */
    async tokenOf(userId) {
      const { body } = await slack.as(userId).command("/askwire token");
      return bot.as(/awp_[\w-]+/.exec(textOf(body))[0]);
    },

    /** Posts `APPROVAL` with these changes, and waits until its card shows that revision. */
    async ask(fields = {}, by = bot.agent) {
      const { status, body } = await by.post("/v1/items", { ...APPROVAL, ...fields });
      expect(status, body.detail).toBe(201);
      return { item: body, card: await bot.cardOf(body) };
    },

    /** The item's card, once it has caught up with the item. */
    async cardOf({ id }) {
      const find = async () =>
        (
          await bot.sql`select c.channel, c.ts from items i join cards c on c.id = i.card_id
            where i.id = ${id} and c.ts is not null and c.drawn = c.wanted`
        )[0];
      let place;
      await expect.poll(async () => (place = await find())).toBeDefined();
      return slack.current(place);
    },

    /** Waits until a card shows this text or pattern, and gives the card as it then is. */
    async shows(card, wanted) {
      await expect.poll(() => textOf(slack.current(card))).toMatch(wanted);
      return slack.current(card);
    },

    /** Waits until the person has a private notice with this text or pattern, and gives it. */
    async tells(userId, wanted) {
      const notices = () => slack.as(userId).notices();
      await expect.poll(() => notices().map(textOf)).toContainEqual(expect.stringMatching(wanted));
      return notices().findLast((notice) => textOf(notice).match(wanted));
    },

    read: async ({ id }, query = "") => (await bot.agent.get(`/v1/items/${id}${query}`)).body,
    mail: async (query = "") => (await bot.agent.get(`/v1/deliveries${query}`)).body.deliveries,
    audit: async ({ id }) => (await bot.admin.get(`/v1/admin/audit?item=${id}`)).body.events,

    /** Moves the database's clock on. What falls due is picked up by the next tick, or the next transition. */
    advance: (seconds) => setClockAhead(bot.sql, (aheadMs += seconds * 1000), frozenAt),
    /** From now on only `advance` moves that clock, so that a short limit cannot pass while a test is held up. */
    freezeClock: () => setClockAhead(bot.sql, aheadMs, (frozenAt = Date.now())),

    stop: () => server.stop(),
    /** Starts the server again, on the same port. */
    async restart() {
      await server.stop();
      server = await launch(Number(new URL(bot.url).port));
    },
    /** Another server on the same database. */
    replica: () => launch(),
  };

  const inbox = await bot.admin.put("/v1/admin/inboxes/default", { channel: "C1", undoSeconds: 0, ...rules });
  expect(inbox.status, inbox.body.detail).toBe(200);
  return Object.assign(bot, { agent: await bot.addAgent({ name: "deployer", owner: "U1", ...agent }) });
}
