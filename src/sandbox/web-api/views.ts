import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { BOT, TEAM } from "../workspace/directory.ts";
import type { View } from "../workspace/views.ts";
import { acceptView } from "./content.ts";
import { method, optionalText, SlackError, TIER } from "./method.ts";
import type { Context } from "./method.ts";

const access = { perMinute: TIER[4] };
const view = z.unknown();

export const viewMethods = {
  "views.open": method(access, { view, trigger_id: z.string() }, (args, context) => {
    const content = acceptView(context, args.view, "modal");
    const user = spendTrigger(context, args.trigger_id);
    const { views } = context.workspace;
    if (content.external_id && views.byExternalId(content.external_id)) {
      throw new SlackError("duplicate_external_id");
    }
    views.close(user);
    return { view: viewOnWire(views.push(user, content)) };
  }),

  "views.push": method(access, { view, trigger_id: z.string() }, (args, context) => ({
    view: viewOnWire(pushModal(context, spendTrigger(context, args.trigger_id), args.view)),
  })),

  "views.update": method(
    access,
    { view, view_id: optionalText, external_id: optionalText, hash: optionalText },
    (args, context) => {
      const { views } = context.workspace;
      const current = args.external_id ? views.byExternalId(args.external_id) : views.get(args.view_id ?? "");
      if (!current) throw new SlackError("not_found");
      if (args.hash && args.hash !== current.hash) throw new SlackError("hash_conflict");
      return { view: viewOnWire(views.update(current, acceptView(context, args.view, current.type))) };
    },
  ),

  "views.publish": method(access, { view, user_id: z.string(), hash: optionalText }, (args, context) => {
    const { views, directory } = context.workspace;
    if (!directory.users.has(args.user_id)) throw new SlackError("invalid_arguments");
    if (args.hash && args.hash !== views.home(args.user_id)?.hash) throw new SlackError("hash_conflict");
    return { view: viewOnWire(views.publish(args.user_id, acceptView(context, args.view, "home"))) };
  }),
};

export function pushModal(context: Context, user: string, given: unknown): View {
  const { views } = context.workspace;
  const depth = views.stack(user).length;
  if (depth === 0) throw new SlackError("not_found");
  if (depth >= LIMITS.modalStack) throw new SlackError("push_limit_reached");
  return views.push(user, acceptView(context, given, "modal"));
}

export function viewOnWire({ visibleTo: _user, ...shown }: View, values: object = {}) {
  const owner = { team_id: TEAM.id, app_installed_team_id: TEAM.id, app_id: BOT.appId, bot_id: BOT.botId };
  return { ...shown, ...owner, state: { values } };
}

function spendTrigger({ workspace }: Context, id: string): string {
  const trigger = workspace.triggers.get(id);
  if (!trigger) throw new SlackError("invalid_trigger_id");
  if (trigger.used) throw new SlackError("exchanged_trigger_id");
  if (Date.now() - trigger.issuedAt > LIMITS.triggerMs) throw new SlackError("expired_trigger_id");
  trigger.used = true;
  return trigger.user;
}
