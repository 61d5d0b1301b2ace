import type { BlockAction, SlashCommand, ViewResponseAction, ViewSubmitAction } from "@slack/bolt";
import { renderPrivate } from "../../blocks/private.ts";
import { renderBrief, renderPlanList, type SessionControl } from "../../blocks/session.ts";
import {
  FIRST_TASK_BLOCK,
  readStartModal,
  renderStartModal,
  type Startable,
} from "../../blocks/start-modal.ts";
import { inTime, UNIDENTIFIED } from "../inbox/directory.ts";
import { refuseStarter, stop } from "../inbox/starts.ts";
import { parseRequest } from "../wire/problem.ts";
import { Refusal } from "../wire/refusals.ts";
import { starting } from "../wire/start.ts";
import type { Bot } from "./bot.ts";
import { isInboxOf } from "./conversations.ts";
import type { Message } from "./messages.ts";
import type { Origin } from "./origin.ts";

const NO_INBOX = new Refusal("not_found", "This conversation is not an Askwire inbox.");
const NO_AGENT = new Refusal("not_found", "No agent has been given this inbox.");
const GONE = new Refusal("not_found", "This no longer exists.");
const MODAL_TASK_LENGTH = 3000;

const refusing = ({ detail, people }: Refusal) => renderPrivate(detail, { people });

const inboxesAt = async (bot: Bot, channel: string, userId: string) =>
  (await bot.store.inboxes.list()).filter(isInboxOf(channel, userId));

async function findStartable(bot: Bot, channel: string, userId: string): Promise<Startable[] | Refusal> {
  const inboxes = await inboxesAt(bot, channel, userId);
  const actor = await bot.starts.actorFor(userId, inboxes);
  if (actor instanceof Refusal) return actor;
  const refusals = inboxes.map(({ rules }) => refuseStarter(actor, rules));
  const allowed = inboxes.filter((_, index) => !refusals[index]);
  if (allowed.length === 0) return refusals[0] ?? NO_INBOX;
  const perInbox = await Promise.all(
    allowed.map(async (inbox) =>
      (await bot.starts.agentsOf(inbox)).map(({ name }) => ({
        inboxId: inbox.id,
        inbox: inbox.name,
        agent: name,
        hasPlan: inbox.hasPlan,
      })),
    ),
  );
  return perInbox.some((agents) => agents.length > 0) ? perInbox.flat() : NO_AGENT;
}

async function start(bot: Bot, userId: string, channel: string, inboxId: number, fields: object) {
  const request = parseRequest(starting, fields);
  if (request instanceof Refusal) return request;
  const inbox = (await inboxesAt(bot, channel, userId)).find(({ id }) => id === inboxId);
  const result = inbox ? await bot.starts.start(userId, inbox, request) : NO_INBOX;
  return result instanceof Refusal ? result : undefined;
}

/** Starts at once where there is a task and only one agent that it could be for. Otherwise it asks. */
export async function onStartCommand(
  bot: Bot,
  command: SlashCommand,
  task: string,
): Promise<Message | undefined> {
  const { user_id: userId, channel_id: channel, trigger_id: trigger } = command;
  const startable = await findStartable(bot, channel, userId);
  if (startable instanceof Refusal) return refusing(startable);
  const [only, another] = startable;
  if (task && only && !another) {
    const refusal = await start(bot, userId, channel, only.inboxId, {
      agent: only.agent,
      clientKey: trigger,
      task,
    });
    return refusal && refusing(refusal);
  }
  if (task.length > MODAL_TASK_LENGTH) {
    return renderPrivate(
      "Several agents work here, and this task is too long to carry into the dialog that picks one. Type /askwire start alone, and paste it there.",
    );
  }
  await bot.web.views.open({
    trigger_id: trigger,
    view: renderStartModal(startable, { channel, boxes: 1 }, task),
  });
  return undefined;
}

export async function onMoreRoom(bot: Bot, { view, user }: BlockAction) {
  if (!view) return;
  const { channel, boxes } = readStartModal(view.private_metadata, {});
  const startable = await findStartable(bot, channel, user.id);
  if (startable instanceof Refusal) return;
  await bot.web.views.update({
    view_id: view.id,
    view: renderStartModal(startable, { channel, boxes: boxes + 1 }),
  });
}

export async function onStartSubmission(
  bot: Bot,
  { view, user }: ViewSubmitAction,
): Promise<ViewResponseAction | undefined> {
  const { channel, inboxId, agent, task } = readStartModal(view.private_metadata, view.state.values);
  // The modal's id, so that submitting it twice starts one session.
  const refusal = await start(bot, user.id, channel, inboxId, { agent, task, clientKey: view.id });
  return refusal && { response_action: "errors", errors: { [FIRST_TASK_BLOCK]: refusal.detail } };
}

export async function onPlanCommand(bot: Bot, { user_id: userId, channel_id: channel }: SlashCommand) {
  const inboxes = (await inboxesAt(bot, channel, userId)).filter(({ hasPlan }) => hasPlan);
  const plans = await Promise.all(
    inboxes.map(async ({ id, name }) => ({
      inbox: name,
      revision: (await bot.store.starts.readPlan(id))?.revision ?? 0,
    })),
  );
  return plans.length > 0
    ? renderPlanList(plans)
    : renderPrivate("There is no plan here. An Askwire admin can set one.");
}

export async function onSessionClick(bot: Bot, origin: Origin, control: SessionControl) {
  if (control.do === "plan") {
    const inbox = await bot.store.inboxes.find(control.of);
    const isIn = inbox ? await inTime(bot.directory.isIn(inbox.rules.channel, origin.userId)) : false;
    const text = inbox && isIn && (await bot.store.starts.readPlan(inbox.id))?.text;
    if (!text) return isIn === undefined ? UNIDENTIFIED : GONE;
    return origin.showDrawn((detail) => renderBrief("plan", text, control, { detail }));
  }
  const found = await bot.store.starts.find(control.of);
  const brief = found?.settings.start?.brief;
  if (!found || !brief) return GONE;
  if (control.do !== "stop")
    return origin.showDrawn((detail) => renderBrief(brief, found.text, control, { detail }));
  return bot.starts.act(
    origin.userId,
    () => bot.store.situations.ofSession(found.agentId, found.session),
    stop,
  );
}
