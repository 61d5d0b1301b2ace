import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { parse } from "yaml";

const FILE = join(createRequire(import.meta.url).resolve("askwire/package.json"), "../manifest.yml");

interface Manifest {
  features: { slash_commands: { url?: string }[] };
  oauth_config: { scopes: { bot: string[] } };
  settings: {
    event_subscriptions: { request_url?: string };
    interactivity: { request_url?: string };
    socket_mode_enabled: boolean;
  };
}

const readManifest = () => parse(readFileSync(FILE, "utf8")) as Manifest;

export const neededScopes = () => readManifest().oauth_config.scopes.bot;

/** The page that creates the Slack app: for Socket Mode, or with `requestUrl` for HTTP mode. */
export function createAppLink(requestUrl?: string) {
  const manifest = readManifest();
  if (requestUrl) {
    const { settings, features } = manifest;
    settings.socket_mode_enabled = false;
    settings.event_subscriptions.request_url = requestUrl;
    settings.interactivity.request_url = requestUrl;
    for (const command of features.slash_commands) command.url = requestUrl;
  }
  return `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;
}
