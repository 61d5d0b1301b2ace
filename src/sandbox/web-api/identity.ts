import { z } from "zod";
import { BOT, TEAM, teamOf } from "../workspace/directory.ts";
import { method, SlackError, TIER } from "./method.ts";

export const identityMethods = {
  "auth.test": method({ perMinute: 300 }, {}, (_args, { workspace }) => ({
    url: `${workspace.url}/`,
    team: TEAM.name,
    team_id: TEAM.id,
    user: BOT.name.toLowerCase(),
    user_id: BOT.userId,
    bot_id: BOT.botId,
    is_enterprise_install: false,
  })),

  "apps.connections.open": method({ perMinute: TIER[3] }, {}, (_args, { workspace, connection }) => ({
    url: workspace.url.replace("http", "ws") + connection.issueTicket(),
  })),

  "bots.info": method({ scope: "users:read", perMinute: TIER[3] }, { bot: z.string() }, (args) => {
    if (args.bot !== BOT.botId) throw new SlackError("bot_not_found");
    return { bot: { id: BOT.botId, name: BOT.name, app_id: BOT.appId, user_id: BOT.userId, deleted: false } };
  }),

  "users.info": method(
    { scope: "users:read", perMinute: TIER[4] },
    { user: z.string() },
    (args, { workspace }) => {
      const user = workspace.directory.users.get(args.user);
      if (!user) throw new SlackError("user_not_found");
      const { id, name, kind } = user;
      const profile = { real_name: name, display_name: name, team: teamOf(user) };
      const known = { id, team_id: teamOf(user), name: name.toLowerCase(), profile, is_bot: kind === "bot" };
      // Someone who shares a channel with the bot is no `is_stranger`: only their team gives them away.
      if (kind === "outsider") return { user: known };
      const standing = { deleted: kind === "deactivated", is_restricted: kind === "guest" };
      return { user: { ...known, ...standing, real_name: name, is_ultra_restricted: false } };
    },
  ),

  "usergroups.users.list": method(
    { scope: "usergroups:read", perMinute: TIER[2] },
    { usergroup: z.string() },
    (args, { workspace }) => {
      const group = workspace.directory.groups.get(args.usergroup);
      if (!group) throw new SlackError("no_such_subteam");
      return { users: group.members };
    },
  ),
};
