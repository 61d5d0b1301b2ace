import { Fault, SlackChecks } from "../../slack/checks.ts";
import { createAppLink } from "../../slack/manifest.ts";
import { currentSettings, keepSettings, keptSettings, realSettings } from "../kept-settings.ts";
import { print } from "../terminal.ts";
import type { Dialogue } from "./dialogue.ts";

/** Asks for a secret, unless the environment has it, and keeps it once it passes. `check` says what it found. */
async function settle(
  dialogue: Dialogue,
  setting: string,
  label: string,
  check: (value: string) => Promise<string | Fault>,
) {
  async function checkAndKeep(value: string) {
    const found = await check(value);
    if (!(found instanceof Fault)) keepSettings({ [setting]: value });
    return found;
  }
  const given = realSettings()[setting];
  const found = given
    ? await checkAndKeep(given)
    : await dialogue.ask({ label, secret: true, offered: keptSettings()[setting], check: checkAndKeep });
  if (found instanceof Fault) throw new Error(`${setting}, from the environment: ${found.toString()}`);
  print(`   ✓ ${found}${given ? ` (${setting}, from the environment)` : ""}`);
}

/** The steps that end with working tokens. `requestUrl` selects HTTP mode, and so does a signing secret alone. */
export async function connectSlackApp(dialogue: Dialogue, requestUrl?: string): Promise<SlackChecks> {
  const env = currentSettings();
  const isHttp = requestUrl !== undefined || (env.SLACK_SIGNING_SECRET !== undefined && !env.SLACK_APP_TOKEN);
  if (isHttp && realSettings().SLACK_APP_TOKEN)
    throw new Error("SLACK_APP_TOKEN selects Socket Mode. Unset it.");

  print("\n1. The Slack app");
  if (env.SLACK_API_URL) print(`   Every call to Slack goes to ${env.SLACK_API_URL} (SLACK_API_URL).`);
  if (requestUrl || !env.SLACK_BOT_TOKEN) {
    print("   Open this link, choose your workspace, and create the app:\n");
    print(`${createAppLink(requestUrl)}\n`);
  }
  print("   On the app's OAuth & Permissions page, install it and copy the Bot User OAuth Token (xoxb-…).");
  let slack!: SlackChecks;
  await settle(dialogue, "SLACK_BOT_TOKEN", "Bot token", async (token) => {
    await slack?.close();
    slack = new SlackChecks(token, env.SLACK_API_URL);
    const bot = await slack.botToken();
    return bot instanceof Fault ? bot : (slack.scopes(bot.scopes) ?? bot.who);
  });

  if (isHttp) {
    print("\n   On its Basic Information page, under App Credentials, copy the Signing Secret.");
    await settle(dialogue, "SLACK_SIGNING_SECRET", "Signing secret", async (secret) =>
      /^[\w-]{16,}$/.test(secret) && !/^x(ox.|app)-/.test(secret)
        ? "Kept. Only a click can show that it is the right one."
        : new Fault(
            "That is not a signing secret.",
            "It is a string of letters and digits, under App Credentials.",
          ),
    );
    keepSettings({ SLACK_APP_TOKEN: undefined });
    print(
      "   Once the server is up, have Slack verify the Request URL on the app's Event Subscriptions page.",
    );
  } else {
    print(
      "\n   On its Basic Information page, under App-Level Tokens, generate one with connections:write (xapp-…).",
    );
    await settle(
      dialogue,
      "SLACK_APP_TOKEN",
      "App-level token",
      async (token) => (await slack.appToken(token)) ?? "Slack accepts it",
    );
  }
  return slack;
}
