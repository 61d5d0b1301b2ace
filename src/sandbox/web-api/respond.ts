import { z } from "zod";
import { LIMITS } from "../limits.ts";
import type { ResponseUrl } from "../workspace/workspace.ts";
import { FROM_BOT } from "./chat.ts";
import { acceptMessage } from "./content.ts";
import { method, optionalText, SlackError, switchedOn } from "./method.ts";
import type { Context } from "./method.ts";

const response = {
  text: optionalText,
  blocks: z.unknown().optional(),
  thread_ts: optionalText,
  response_type: z.enum(["ephemeral", "in_channel"]).optional(),
  replace_original: z.unknown().optional(),
  delete_original: switchedOn,
};

/** A post to a `response_url`, whose id arrives as the argument `response_id`. */
export const respond = method(
  { perMinute: Infinity },
  { ...response, response_id: z.string() },
  (args, context) => {
    const origin = context.workspace.responseUrls.get(args.response_id);
    if (!origin || Date.now() - origin.issuedAt > LIMITS.responseUrlMs) throw new SlackError("expired_url");
    if (++origin.uses > LIMITS.responseUrlUses) throw new SlackError("used_url");
    showResponse(context, origin, args);
    return {};
  },
);

function showResponse(
  context: Context,
  origin: ResponseUrl,
  args: z.infer<z.ZodObject<typeof response>>,
): void {
  const { workspace } = context;
  const channel = workspace.directory.channels.get(origin.channel);
  if (!channel) throw new SlackError("channel_not_found");
  // The answer to a click replaces the clicked message, for everyone, unless it says not to.
  const replaces = origin.source && args.replace_original !== false && args.replace_original !== "false";
  if (origin.source && (replaces || args.delete_original)) {
    const previous = workspace.messages.get(origin.source);
    if (!previous) throw new SlackError("message_not_found");
    const changed = args.delete_original
      ? workspace.messages.remove(previous)
      : workspace.edit(previous, acceptMessage(context, args, "edit"));
    if (!previous.visibleTo) workspace.echo(channel, changed, previous);
    return;
  }
  const visibleTo = args.response_type === "in_channel" ? undefined : origin.user;
  const place = { channel: channel.id, thread_ts: args.thread_ts, visibleTo };
  const posted = workspace.post({ ...FROM_BOT, ...acceptMessage(context, args, "post"), ...place });
  if (!visibleTo) workspace.echo(channel, posted);
}
