import type { BlockAction } from "@slack/bolt";
import { readControl } from "../../blocks/controls.ts";
import { readDigestControl } from "../../blocks/digest.ts";
import { readSessionControl } from "../../blocks/session.ts";
import { MORE_ROOM_ACTION } from "../../blocks/start-modal.ts";
import { isOutage } from "../store/database.ts";
import type { Refusal } from "../wire/refusals.ts";
import type { Bot } from "./bot.ts";
import { onItemClick } from "./clicks.ts";
import { Origin } from "./origin.ts";
import { onDigestClick } from "./review.ts";
import { onMoreRoom, onSessionClick } from "./starting.ts";

/** A click is committed first and acknowledged second, so what Slack saw acknowledged is never lost. */
export async function onAction(bot: Bot, body: BlockAction, ack: () => Promise<void>) {
  const origin = new Origin(bot, body);
  try {
    const refusal = await route(bot, origin, body, ack);
    await ack();
    if (refusal) bot.inBackground(origin.say(refusal.detail, refusal.people));
  } catch (error) {
    const cause = isOutage(error)
      ? "Askwire could not reach its database"
      : "Something went wrong in Askwire";
    bot.inBackground(
      origin.say(`${cause}, so this may not have been recorded. Please try again in a moment.`),
    );
    throw error;
  }
}

function route(
  bot: Bot,
  origin: Origin,
  body: BlockAction,
  ack: () => Promise<void>,
): Promise<Refusal | void> | void {
  const [action = { action_id: "" }] = body.actions;
  const control = readControl(action);
  if (control) return control.do === "nothing" ? undefined : onItemClick(bot, origin, control, ack);
  const sessionControl = readSessionControl(action);
  if (sessionControl) return onSessionClick(bot, origin, sessionControl);
  const digestControl = readDigestControl(action);
  if (digestControl) return onDigestClick(bot, origin, digestControl);
  if (action.action_id === MORE_ROOM_ACTION) return bot.inBackground(onMoreRoom(bot, body));
  return bot.log.warn({ actionId: action.action_id }, "ignored an unknown Slack action");
}
