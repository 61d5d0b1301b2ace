import type { WebClient } from "@slack/web-api";
import pino from "pino";
import { PRIORITY } from "../store/records.ts";
import { isUserId } from "../wire/text.ts";
import { createSlackClient } from "./client.ts";
import { failureOf } from "./failures.ts";
import { neededScopes } from "./manifest.ts";
import { socketAddress } from "./socket-address.ts";

/** What is wrong, and what a person does about it. */
export class Fault {
  readonly what: string;
  readonly fix: string;

  constructor(what: string, fix: string) {
    this.what = what;
    this.fix = fix;
  }

  toString() {
    return `${this.what} ${this.fix}`;
  }
}

const BOT_TOKEN_FIX = "Copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page.";
const APP_TOKEN_FIX =
  "On the app's Basic Information page, under App-Level Tokens, generate one (xapp-…) with the scope connections:write.";
const MEMBER_ID_FIX = "In Slack, open the person's profile, then ⋮ and Copy member ID.";

/** A failure that is about Slack or the way to it says nothing of the thing checked. */
function faultOf(error: unknown, whenRefused: (code: string) => Fault) {
  const failure = failureOf(error);
  if (!failure) throw error;
  const { kind, code } = failure;
  if (kind === "throttled") return new Fault("Slack is limiting this app's calls.", "Try again in a minute.");
  if (kind !== "transient" && kind !== "unknown") return whenRefused(code);
  return new Fault(
    `Slack gave no usable answer (${code}).`,
    "Check the network and SLACK_API_URL, and try again.",
  );
}

/** Asks Slack whether the app is set up as Askwire needs. Nothing here posts or changes anything. */
export class SlackChecks {
  readonly web: WebClient;
  readonly close: () => Promise<void>;
  #bot = { id: "", name: "Askwire" };

  constructor(botToken: string, apiUrl?: string) {
    const client = createSlackClient({ botToken, apiUrl }, pino({ enabled: false }));
    this.web = client.webAt(PRIORITY.click);
    this.close = client.close;
  }

  async botToken() {
    if (!/^xoxb-[\w-]+$/.test(this.web.token ?? ""))
      return new Fault("That is not a bot token.", BOT_TOKEN_FIX);
    try {
      const { team, user = "Askwire", bot_id = "", response_metadata } = await this.web.auth.test();
      this.#bot = { id: bot_id, name: user };
      return { who: `@${user} in ${team}`, scopes: response_metadata?.scopes ?? [] };
    } catch (error) {
      return faultOf(error, (code) => {
        const reinstall = code === "invalid_auth" ? "" : "Install the app again. ";
        return new Fault(`Slack refused the bot token (${code}).`, reinstall + BOT_TOKEN_FIX);
      });
    }
  }

  scopes(granted: string[]) {
    const missing = neededScopes().filter((scope) => !granted.includes(scope));
    if (missing.length === 0) return undefined;
    return new Fault(
      `The bot token lacks ${missing.join(", ")}.`,
      "Add what is missing under Bot Token Scopes on the app's OAuth & Permissions page, then reinstall the app.",
    );
  }

  /** Gets a socket's address and does not connect, so no click can come this way. */
  async appToken(token: string) {
    if (!/^xapp-[\w-]+$/.test(token)) return new Fault("That is not an app-level token.", APP_TOKEN_FIX);
    try {
      await socketAddress(this.web, token);
    } catch (error) {
      return faultOf(
        error,
        (code) => new Fault(`Slack refused the app-level token (${code}).`, APP_TOKEN_FIX),
      );
    }
    return this.sameApp(/^xapp-\d-(A[A-Z0-9]+)-/.exec(token)?.[1]);
  }

  /** With tokens of two apps, cards appear and no click ever arrives. */
  async sameApp(appId?: string) {
    if (!appId) return undefined;
    // A missing scope is reported by its own check.
    const found = await this.web.bots.info({ bot: this.#bot.id }).catch(() => undefined);
    const ours = found?.bot?.app_id;
    if (!ours || ours === appId) return undefined;
    return new Fault(
      `The app-level token is of the app ${appId}, but the bot token is of ${ours}.`,
      APP_TOKEN_FIX,
    );
  }

  /** Gives the name of a channel, or of a person's DM, that the bot can post in and hear. */
  async conversation(id: string): Promise<string | Fault> {
    if (isUserId(id)) {
      const name = await this.person(id);
      return name instanceof Fault ? name : `the DM with ${name}`;
    }
    const invite = `/invite @${this.#bot.name}`;
    try {
      const { channel } = await this.web.conversations.info({ channel: id });
      const name = `#${channel?.name}`;
      if (channel?.is_archived)
        return new Fault(`${name} is archived.`, "Unarchive it, or choose another channel.");
      return channel?.is_member ? name : new Fault(`The bot is not in ${name}.`, `Type ${invite} there.`);
    } catch (error) {
      const fix = `Check the id. If the channel is private, type ${invite} there.`;
      return faultOf(error, (code) => new Fault(`The bot cannot see the channel ${id} (${code}).`, fix));
    }
  }

  /** Gives the id of one of the bot's own channels. */
  async channelNamed(name: string): Promise<string | Fault> {
    const unknown = new Fault(
      "The bot is in no channel of that name.",
      `Type /invite @${this.#bot.name} there, or give the channel's link.`,
    );
    try {
      const types = "public_channel,private_channel";
      for await (const page of this.web.paginate("users.conversations", { types, limit: 200 })) {
        const { channels = [] } = page as { channels?: { id: string; name: string }[] };
        const found = channels.find((channel) => channel.name === name);
        if (found) return found.id;
      }
      return unknown;
    } catch (error) {
      return faultOf(error, () => unknown);
    }
  }

  /** Gives the name of someone who can answer. */
  async person(id: string): Promise<string | Fault> {
    if (!/^[UW][A-Z0-9]+$/.test(id)) return new Fault("That is not a member ID (U…).", MEMBER_ID_FIX);
    try {
      const { user } = await this.web.users.info({ user: id });
      if (user?.is_bot || user?.deleted) {
        return new Fault(
          `${id} is ${user.is_bot ? "a bot" : "deactivated"}, and cannot answer.`,
          MEMBER_ID_FIX,
        );
      }
      return user?.real_name ?? user?.name ?? id;
    } catch (error) {
      return faultOf(
        error,
        (code) => new Fault(`Slack does not know the member ${id} (${code}).`, MEMBER_ID_FIX),
      );
    }
  }
}
