import type { WebClient } from "@slack/web-api";
import pino from "pino";
import { z } from "zod";
import { PRIORITY } from "../store/records.ts";
import { createSlackClient } from "./client.ts";

/**
 * Asks the Slack that `web` calls for a socket's address, and does not connect. It takes a client of its own:
 * a `token` argument would also go in the body, where Slack refuses an app-level token.
 */
export async function socketAddress(web: WebClient, appToken: string) {
  const client = createSlackClient({ botToken: appToken, apiUrl: web.slackApiUrl }, pino({ enabled: false }));
  try {
    const { url } = await client.webAt(PRIORITY.click).apps.connections.open();
    return z.url().parse(url);
  } finally {
    await client.close();
  }
}
