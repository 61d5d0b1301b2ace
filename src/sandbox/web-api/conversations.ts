import { z } from "zod";
import { BOT } from "../workspace/directory.ts";
import type { Channel } from "../workspace/directory.ts";
import { firstFrom } from "../workspace/messages.ts";
import type { Message } from "../workspace/messages.ts";
import { onWire } from "../workspace/workspace.ts";
import { method, optionalText, pageOf, paging, requireScope, SlackError } from "./method.ts";
import { switchedOn, TIER, visibleChannel } from "./method.ts";
import type { Context, Pageable } from "./method.ts";

const SCOPE_FAMILY = { public: "channels", private: "groups", dm: "im" } as const;
const LISTED_AS = { public: "public_channel", private: "private_channel", dm: "im" } as const;
const HALF_A_MICROSECOND = 5e-7;

const reading = {
  ...paging,
  channel: z.string(),
  oldest: z.coerce.number().default(0),
  latest: z.coerce.number().optional(),
  inclusive: switchedOn,
  include_all_metadata: switchedOn,
};
type Reading = z.infer<z.ZodObject<typeof reading>>;

export const conversationMethods = {
  "conversations.history": method({ perMinute: TIER[3] }, reading, (args, context) => {
    const timeline = context.workspace.messages.timeline(readable(context, args.channel, "history").id);
    const [from, to] = rangeOf(timeline, args);
    // Copies only the page, however long the channel is.
    const slice = (start: number, end: number) =>
      timeline.slice(Math.max(from, to - end), Math.max(from, to - start)).reverse();
    return read(context, { length: to - from, slice }, args);
  }),

  "conversations.replies": method({ perMinute: TIER[3] }, { ...reading, ts: z.string() }, (args, context) => {
    const { messages } = context.workspace;
    const channel = readable(context, args.channel, "history").id;
    if (!messages.get(args)) throw new SlackError("thread_not_found");
    // The root comes first, whatever the range.
    const replies = messages.timeline(channel, args.ts);
    return read(context, [args.ts, ...replies.slice(...rangeOf(replies, args))], args);
  }),

  "conversations.info": method({ perMinute: TIER[3] }, { channel: z.string() }, (args, context) => ({
    channel: describe(context, readable(context, args.channel, "read")),
  })),

  "conversations.members": method(
    { perMinute: TIER[4] },
    { ...paging, channel: z.string() },
    (args, context) => {
      const { page, ...more } = pageOf([...readable(context, args.channel, "read").members], args);
      return { members: page, ...more };
    },
  ),

  "conversations.open": method(
    { scope: "im:write", perMinute: TIER[3] },
    { users: z.string() },
    (args, context) => {
      const { directory } = context.workspace;
      if (!directory.users.has(args.users)) throw new SlackError("user_not_found");
      return { channel: { id: directory.dm(args.users).id } };
    },
  ),

  "users.conversations": method(
    { perMinute: TIER[3] },
    {
      ...paging,
      user: optionalText,
      types: z.string().default("public_channel"),
      exclude_archived: switchedOn,
    },
    ({ user = BOT.userId, ...args }, context) => {
      const { directory } = context.workspace;
      if (!directory.users.has(user)) throw new SlackError("user_not_found");
      const types = args.types.split(",").map((type) => type.trim());
      const kinds = (["public", "private", "dm"] as const).filter((kind) => types.includes(LISTED_AS[kind]));
      for (const kind of kinds) requireScope(context, `${SCOPE_FAMILY[kind]}:read`);
      if (types.includes("mpim")) requireScope(context, "mpim:read");
      const joined = [...directory.channels.values()]
        .filter(({ kind, members }) => kinds.includes(kind) && members.has(user))
        .filter(({ kind, members }) => kind === "public" || members.has(BOT.userId))
        .filter(({ archived }) => !(archived && args.exclude_archived));
      const { page, ...more } = pageOf(joined, args);
      return { channels: page.map((channel) => describe(context, channel)), ...more };
    },
  ),
};

function readable(context: Context, id: string, access: "history" | "read"): Channel {
  const channel = visibleChannel(context, id);
  requireScope(context, `${SCOPE_FAMILY[channel.kind]}:${access}`);
  if (access === "history" && !channel.members.has(BOT.userId)) throw new SlackError("not_in_channel");
  return channel;
}

function rangeOf(timeline: readonly string[], { oldest, latest, inclusive }: Reading): [number, number] {
  const margin = inclusive ? -HALF_A_MICROSECOND : HALF_A_MICROSECOND;
  return [firstFrom(timeline, oldest + margin), firstFrom(timeline, (latest || Infinity) - margin)];
}

function read({ workspace }: Context, timeline: Pageable<string>, args: Reading) {
  const { page, response_metadata } = pageOf(timeline, args);
  const found = workspace.messages.list(args.channel, page);
  const messages = (args.include_all_metadata ? found : found.map(withoutPayload)).map(onWire);
  return { messages, has_more: response_metadata.next_cursor !== "", response_metadata };
}

function withoutPayload(message: Message): Message {
  return { ...message, metadata: message.metadata && { event_type: message.metadata.event_type } };
}

function describe({ workspace }: Context, channel: Channel) {
  const { id, name, kind, members, archived: is_archived } = channel;
  if (kind === "dm") return { id, is_im: true, is_archived, user: [...members][0] };
  const shared = workspace.directory.isShared(channel);
  return {
    id,
    name,
    is_channel: true,
    is_im: false,
    is_private: kind === "private",
    is_archived,
    is_member: members.has(BOT.userId),
    is_shared: shared,
    is_ext_shared: shared,
  };
}
