import ipaddr from "ipaddr.js";
import { z } from "zod";
import type { SlackSettings } from "../slack/client.ts";
import { DATABASE_URL_RULE, isDatabaseUrl } from "../store/database-url.ts";
import { inboxSettings } from "../wire/inbox.ts";
import { httpUrl } from "../wire/text.ts";

export interface Settings {
  host: string;
  port: number;
  /** Unset: the embedded database in `dataDir`. */
  databaseUrl?: string;
  dataDir: string;
  adminToken: string;
  slack: SlackSettings;
  /** Creates the inbox `default` there, if there is none yet. */
  defaultChannel?: string;
  /** CIDR ranges that webhooks may reach besides public addresses. */
  webhookAllow: string[];
  webhookTimeoutMs?: number;
}

const environment = z
  .object({
    HOST: z.string().default("127.0.0.1"),
    PORT: z.coerce.number("must be a port number").int().min(0).max(65_535).default(8787),
    DATABASE_URL: z.string().refine(isDatabaseUrl, DATABASE_URL_RULE).optional(),
    SLACK_BOT_TOKEN: z.string(
      "is not set. Create a Slack app from manifest.yml at https://api.slack.com/apps, install it, and copy " +
        "the xoxb-… token from its OAuth & Permissions page. To try Askwire without Slack, run: askwire sandbox",
    ),
    SLACK_APP_TOKEN: z.string().optional(),
    SLACK_SIGNING_SECRET: z.string().optional(),
    SLACK_CHANNEL: inboxSettings.shape.channel.optional(),
    SLACK_API_URL: httpUrl.optional(),
    ASKWIRE_SLACK_PACE: z.enum(["on", "off"], "must be on or off").default("on"),
    ASKWIRE_WEBHOOK_ALLOW: z
      .string()
      .default("")
      .transform((list) => list.split(/[\s,]+/).filter(Boolean))
      .refine(
        (ranges) => ranges.every((range) => ipaddr.isValidCIDR(range)),
        "must be CIDR ranges with commas between them, such as 10.0.0.0/8,127.0.0.1/32",
      ),
  })
  .refine((env) => env.SLACK_APP_TOKEN ?? env.SLACK_SIGNING_SECRET, {
    when: () => true,
    path: ["SLACK_APP_TOKEN"],
    message:
      "is not set. On the Slack app's Basic Information page, make an app-level token (xapp-…) with the scope " +
      "connections:write. To take Slack's requests by HTTP instead, set SLACK_SIGNING_SECRET.",
  });

/** Throws an error that names every setting that is missing or wrong. An empty value counts as unset. */
export function readSettings(env: NodeJS.ProcessEnv): Omit<Settings, "dataDir" | "adminToken"> {
  const given = Object.entries(env).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
  const { data, error } = environment.safeParse(Object.fromEntries(given));
  if (error)
    throw new Error(error.issues.map(({ path, message }) => `${String(path[0])} ${message}`).join("\n"));
  return {
    host: data.HOST,
    port: data.PORT,
    databaseUrl: data.DATABASE_URL,
    slack: {
      botToken: data.SLACK_BOT_TOKEN,
      appToken: data.SLACK_APP_TOKEN,
      signingSecret: data.SLACK_SIGNING_SECRET,
      apiUrl: data.SLACK_API_URL,
      pace: data.ASKWIRE_SLACK_PACE === "on",
    },
    defaultChannel: data.SLACK_CHANNEL,
    webhookAllow: data.ASKWIRE_WEBHOOK_ALLOW,
  };
}
