import type { SlashCommand } from "@slack/bolt";
import { renderHelp } from "../../blocks/home.ts";
import { renderPrivate } from "../../blocks/private.ts";
import type { Bot } from "./bot.ts";
import { type Message, respond } from "./messages.ts";
import { onPlanCommand, onStartCommand } from "./starting.ts";

/** Slack escapes these three in whatever a person types. Nothing else in a task is touched. */
const unescaped = (text: string) =>
  text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

/** Gives the private answer to `/askwire`. */
export async function onCommand(bot: Bot, command: SlashCommand): Promise<Message | undefined> {
  const { text, user_id: userId, channel_id: channel } = command;
  const task = /^\s*start(?:\s+|$)([^]*)/i.exec(text)?.[1];
  if (task !== undefined) return onStartCommand(bot, command, unescaped(task));
  switch (text.trim().toLowerCase().split(/\s+/).join(" ")) {
    case "":
    case "list":
      // Not with the acknowledgement, which gets no second try if Slack refuses its content.
      bot.inBackground(
        bot.home.sendList(userId, channel, (message) => respond(bot.fetch, command.response_url, message)),
      );
      return undefined;
    case "plan":
      return onPlanCommand(bot, command);
    case "token":
      return renderPrivate(
        `Your token: ${await bot.people.issueToken(userId)}\n` +
          "It answers as you, so keep it where no agent can read it. It is shown once, and replaces any that you had. " +
          "/askwire token revoke ends it.",
      );
    case "token revoke":
      return renderPrivate(
        (await bot.people.revokeToken(userId)) ? "Your token is revoked." : "You have no token.",
      );
    default:
      return renderHelp();
  }
}
