import { viewOnWire } from "../web-api/views.ts";
import { BOT, TEAM, teamOf } from "../workspace/directory.ts";
import type { Channel, User } from "../workspace/directory.ts";
import type { Message } from "../workspace/messages.ts";
import type { View } from "../workspace/views.ts";
import { onWire } from "../workspace/workspace.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** A message, a private notice, a modal or a Home. */
export type Surface = Message | View;

export function interaction(type: string, user: User) {
  const name = user.name.toLowerCase();
  return {
    type,
    user: { id: user.id, username: name, name, team_id: teamOf(user) },
    team: { id: TEAM.id, domain: TEAM.domain },
    api_app_id: BOT.appId,
    enterprise: null,
    is_enterprise_install: false,
  };
}

export function blockActions(
  workspace: Workspace,
  user: User,
  surface: Surface,
  action: object,
  values: object,
) {
  const base = {
    ...interaction("block_actions", user),
    trigger_id: workspace.issueTrigger(user.id),
    actions: [{ ...action, action_ts: workspace.messages.nextTs() }],
  };
  if (surface.type !== "message") {
    return { ...base, container: { type: "view", view_id: surface.id }, view: viewOnWire(surface, values) };
  }
  const { channel, ts, thread_ts, visibleTo } = surface;
  return {
    ...base,
    container: {
      type: "message",
      message_ts: ts,
      channel_id: channel,
      is_ephemeral: visibleTo !== undefined,
      thread_ts: thread_ts === ts ? undefined : thread_ts,
    },
    channel: { id: channel, name: workspace.directory.channels.get(channel)?.name },
    message: visibleTo ? undefined : onWire(surface),
    state: { values },
    response_url: workspace.issueResponseUrl(user.id, channel, surface),
  };
}

export function slashCommand(workspace: Workspace, user: User, channel: Channel, line: string) {
  const [command = ""] = line.split(/\s/, 1);
  return {
    team_id: TEAM.id,
    team_domain: TEAM.domain,
    channel_id: channel.id,
    channel_name: channel.name,
    user_id: user.id,
    user_name: user.name.toLowerCase(),
    command,
    text: line.slice(command.length).trim(),
    api_app_id: BOT.appId,
    is_enterprise_install: "false",
    response_url: workspace.issueResponseUrl(user.id, channel.id),
    trigger_id: workspace.issueTrigger(user.id),
  };
}
