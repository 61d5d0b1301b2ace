import { expect, onTestFinished } from "vitest";
import { startSlack, textOf } from "../../src/sandbox/slack.ts";
import { startProxy } from "../chaos/proxy.js";
import { APPROVAL } from "../support/bot.ts";
import { startCommand } from "../support/command.ts";
import { emptyDatabase } from "../support/database.ts";
import { httpClient } from "../support/http.ts";

const ADMIN_TOKEN = "admin-token-for-tests";
const PATIENTLY = { timeout: 90_000, interval: 100 };
/** For tests that start several processes on a busy machine. */
export const SLOW = { timeout: 240_000 };

/**
 * An empty database (PostgreSQL is behind `proxy`) and a stand-in Slack, on which `serve()` starts real processes.
 * Slack sends its requests to the newest of them. The inbox `default` has no hold.
 */
export async function startInstallation() {
  const where = await emptyDatabase();
  const proxy = where.databaseUrl && (await startProxy(where.databaseUrl));
  const slack = await startSlack();
  onTestFinished(async () => {
    proxy?.close();
    await slack.close();
    await where.drop();
  });
  let token;

  async function serve() {
    const command = startCommand(["serve"], {
      PORT: "0",
      DATABASE_URL: proxy?.url,
      ASKWIRE_DATA_DIR: where.dataDir,
      ASKWIRE_ADMIN_TOKEN: ADMIN_TOKEN,
      ASKWIRE_SLACK_PACE: "off",
      ASKWIRE_WEBHOOK_ALLOW: "127.0.0.1/32",
      SLACK_API_URL: slack.apiUrl,
      SLACK_BOT_TOKEN: slack.botToken,
      SLACK_SIGNING_SECRET: slack.signingSecret,
    });
    const address = () => /listening at (http:[^"]+)/.exec(command.output.stdout)?.[1];
    await expect.poll(address, PATIENTLY).toBeDefined();
    const url = address();
    slack.sendEventsTo(`${url}/slack/events`);
    const admin = httpClient(() => url, ADMIN_TOKEN);
    if (!token) {
      await admin.put("/v1/admin/inboxes/default", { channel: "C1", undoSeconds: 0 });
      ({ token } = (await admin.post("/v1/admin/agents", { name: "deployer" })).body);
    }
    const agent = httpClient(() => url, token);
    const parked = async () =>
      Number(/^askwire_parked_waits (\d+)/m.exec((await admin.get("/metrics")).body)[1]);

    return {
      ...command,
      url,
      agent,
      async ask(key = "deploy") {
        const { body: item } = await agent.post("/v1/items", { ...APPROVAL, key, title: `Run ${key}?` });
        await expect
          .poll(async () => (await agent.get(`/v1/items/${item.id}`)).body.card.state)
          .toBe("posted");
        return { item, card: await slack.messageWith(`Run ${key}?`) };
      },
      /** Resolves once the wait is parked. `answered` is its response. */
      async park(path) {
        const before = await parked();
        const answered = agent.get(path);
        await expect.poll(parked, PATIENTLY).toBe(before + 1);
        return { answered };
      },
    };
  }

  /** Presses Approve until the card shows it: on a busy machine a first click can be refused as too slow. */
  async function approve(card) {
    async function clickAndRead() {
      await slack.as("U1").click(card, "Approve");
      return textOf(slack.current(card));
    }
    await expect.poll(clickAndRead, PATIENTLY).toContain("Approved");
  }

  return { slack, proxy, serve, approve };
}
