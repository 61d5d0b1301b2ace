import type { WebClient } from "@slack/web-api";

export interface Installation {
  teamId?: string;
  enterpriseId?: string;
  botUserId?: string;
  botId?: string;
  /** The workspace's address, for links to messages. */
  url?: string;
}

/** Asks Slack once who we are. A failure is not remembered, so the server can start while Slack is down. */
export function installationOf(web: WebClient) {
  let known: Promise<Installation> | undefined;
  return () =>
    (known ??= web.auth.test().then(
      (auth) => ({
        teamId: auth.team_id,
        enterpriseId: auth.enterprise_id,
        botUserId: auth.user_id,
        botId: auth.bot_id,
        url: auth.url,
      }),
      (error: unknown) => {
        known = undefined;
        throw error;
      },
    ));
}
