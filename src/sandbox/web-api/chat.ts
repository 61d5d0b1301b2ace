import { z } from "zod";
import type { Block } from "../block-kit/blocks.ts";
import { BARE_BROADCAST } from "../block-kit/mentions.ts";
import { LIMITS } from "../limits.ts";
import { BOT } from "../workspace/directory.ts";
import type { Channel } from "../workspace/directory.ts";
import type { Message } from "../workspace/messages.ts";
import { onWire } from "../workspace/workspace.ts";
import { acceptMessage, acceptMetadata } from "./content.ts";
import {
  InvalidContent,
  method,
  optionalText,
  SlackError,
  switchedOn,
  TIER,
  visibleChannel,
} from "./method.ts";
import type { Context } from "./method.ts";

export const FROM_BOT = { user: BOT.userId, bot_id: BOT.botId, app_id: BOT.appId };

const scope = "chat:write";
const content = { channel: z.string(), text: optionalText, blocks: z.unknown().optional() };
const message = { ...content, metadata: z.unknown().optional(), link_names: switchedOn };
const PIECE = new RegExp(`[^]{1,${LIMITS.postText}}`, "gu");

export const chatMethods = {
  "chat.postMessage": method(
    { scope, perMinute: 300 },
    { ...message, thread_ts: optionalText, reply_broadcast: switchedOn },
    (args, context) => {
      const channel = writableChannel(context, args.channel);
      const { text, blocks } = acceptMessage(context, args, "post");
      const { metadata, warnings } = acceptMetadata(context, "chat.postMessage", args.metadata);
      const subtype = args.reply_broadcast ? "thread_broadcast" : undefined;
      const linked = args.link_names ? linkNames(text) : text;
      const posted = (blocks ? [linked] : (linked.match(PIECE) ?? [])).map((piece) => {
        const place = { channel: channel.id, thread_ts: args.thread_ts };
        const stored = context.workspace.post({
          ...FROM_BOT,
          ...place,
          subtype,
          text: piece,
          blocks,
          metadata,
        });
        context.workspace.echo(channel, stored);
        return { channel: channel.id, ts: stored.ts, message: onWire(stored) };
      });
      return { ...posted.at(-1), response_metadata: { warnings } };
    },
  ),

  "chat.update": method({ scope, perMinute: TIER[3] }, { ...message, ts: z.string() }, (args, context) => {
    const channel = visibleChannel(context, args.channel);
    if (channel.archived) throw new SlackError("is_inactive");
    const previous = ownMessage(context, args, "cant_update_message");
    const { text, blocks } = acceptMessage(context, args, "edit");
    if (blocks && previous.blocks?.every(isRich) && !blocks.some(isRich)) {
      const reason = "rich text cannot be replaced with other blocks";
      throw new InvalidContent([{ code: "block_mismatch", pointer: "/blocks", message: reason }]);
    }
    const { metadata, warnings } = acceptMetadata(context, "chat.update", args.metadata ?? previous.metadata);
    const edited = context.workspace.edit(previous, {
      text: args.link_names ? linkNames(text) : text,
      blocks,
      metadata,
    });
    context.workspace.echo(channel, edited, previous);
    return {
      channel: channel.id,
      ts: edited.ts,
      text,
      message: onWire(edited),
      response_metadata: { warnings },
    };
  }),

  "chat.delete": method(
    { scope, perMinute: TIER[3] },
    { channel: z.string(), ts: z.string() },
    (args, context) => {
      const channel = visibleChannel(context, args.channel);
      const previous = ownMessage(context, args, "cant_delete_message");
      context.workspace.echo(channel, context.workspace.messages.remove(previous), previous);
      return args;
    },
  ),

  "chat.postEphemeral": method(
    { scope, perMinute: TIER[4] },
    { ...content, user: z.string(), thread_ts: optionalText },
    (args, context) => {
      const channel = writableChannel(context, args.channel);
      if (!channel.members.has(args.user)) throw new SlackError("user_not_in_channel");
      const notice = { ...FROM_BOT, ...acceptMessage(context, args, "post"), visibleTo: args.user };
      const { workspace } = context;
      // Slack accepts a notice for a thread that has no replies yet, and shows it to nobody.
      if (args.thread_ts && !workspace.messages.get({ channel: channel.id, ts: args.thread_ts })?.thread_ts) {
        const reason = "the thread does not exist yet, so nobody sees this notice";
        const faults = [{ code: "not_shown", pointer: "/thread_ts", message: reason }];
        workspace.refusals.push({ method: "chat.postEphemeral", faults });
        return { message_ts: workspace.messages.nextTs() };
      }
      return { message_ts: workspace.post({ ...notice, channel: channel.id, thread_ts: args.thread_ts }).ts };
    },
  ),

  "chat.getPermalink": method(
    { perMinute: 300 },
    { channel: z.string(), message_ts: z.string() },
    ({ channel, message_ts: ts }, context) => {
      visibleChannel(context, channel);
      if (!context.workspace.messages.get({ channel, ts })) throw new SlackError("message_not_found");
      return { channel, permalink: `${context.workspace.url}/archives/${channel}/p${ts.replace(".", "")}` };
    },
  ),

  "reactions.add": method(
    { scope: "reactions:write", perMinute: TIER[3] },
    { channel: z.string(), timestamp: z.string(), name: z.string() },
    ({ channel, timestamp: ts, name }, context) => {
      visibleChannel(context, channel);
      const target = context.workspace.messages.get({ channel, ts });
      if (!target) throw new SlackError("message_not_found");
      if (!/^[a-z0-9_+-]+$/.test(name)) throw new SlackError("invalid_name");
      const { reactions = [] } = target;
      if (reactions.some((reaction) => reaction.name === name)) throw new SlackError("already_reacted");
      const added = { name, users: [BOT.userId], count: 1 };
      context.workspace.messages.replace({ ...target, reactions: [...reactions, added] });
      return {};
    },
  ),
};

export function writableChannel(context: Context, id: string): Channel {
  const channel = visibleChannel(context, context.workspace.directory.conversation(id)?.id ?? id);
  if (channel.archived) throw new SlackError("is_archived");
  if (channel.members.has(BOT.userId) || context.scopes.includes("chat:write.public")) return channel;
  throw new SlackError("not_in_channel");
}

function ownMessage({ workspace }: Context, ref: { channel: string; ts: string }, notOwn: string): Message {
  const found = workspace.messages.get(ref);
  if (!found || found.subtype === "tombstone") throw new SlackError("message_not_found");
  if (found.bot_id !== BOT.botId) throw new SlackError(notOwn);
  return found;
}

function isRich({ type }: Block): boolean {
  return type === "rich_text" || type === "markdown";
}

function linkNames(text: string): string {
  return text.replace(BARE_BROADCAST, "<!$1>");
}
