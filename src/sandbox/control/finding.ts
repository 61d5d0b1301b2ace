import { z } from "zod";
import { ImpossibleAction, labelsOf } from "../block-kit/controls.ts";
import { pingsOf } from "../block-kit/mentions.ts";
import { textOf } from "../block-kit/visible-text.ts";
import type { Surface } from "../driver/payloads.ts";
import { TimedOut } from "../driver/until.ts";
import type { StandInSlack } from "../slack.ts";
import type { Message } from "../workspace/messages.ts";

export const waitSeconds = z.coerce.number().min(0).max(55);
export const who = { user: z.string().default("U1") };
export const where = { ...who, channel: z.string().default("C1") };
export const whichMessage = {
  ...where,
  ts: z.string().optional(),
  containing: z.string().optional(),
  wait: waitSeconds.default(5),
};
export const whichSurface = { ...whichMessage, on: z.enum(["message", "modal", "home"]).default("message") };

type MessageQuery = z.infer<z.ZodObject<typeof whichMessage>>;
type SurfaceQuery = z.infer<z.ZodObject<typeof whichSurface>>;

/** A surface as the HTTP interface shows it. */
export function describe(surface: Surface) {
  const seen = { text: textOf(surface), controls: labelsOf(surface), blocks: surface.blocks };
  if (surface.type !== "message") return seen;
  const { channel, ts, user, reply_count: replies = 0, reactions = [] } = surface;
  return {
    channel,
    ts,
    user,
    replies,
    reactions: reactions.map(({ name }) => name),
    pings: pingsOf(surface),
    ...seen,
  };
}

/** Waits for the newest message or private notice that fits the query and passes `usable`. */
export function findMessage(
  slack: StandInSlack,
  query: MessageQuery,
  usable: (message: Message) => boolean = () => true,
) {
  const { id: channel = query.channel } = slack.directory.conversation(query.channel) ?? {};
  const notices = () =>
    slack
      .as(query.user)
      .notices()
      .filter((notice) => notice.channel === channel);
  const candidates = () => {
    if (!query.ts) return [...notices(), ...slack.messages(channel)];
    const message = slack.current({ channel, ts: query.ts });
    return message ? [message] : notices().filter(({ ts }) => ts === query.ts);
  };
  return find(slack, query, `message in ${channel}`, candidates, usable);
}

export function findSurface(
  slack: StandInSlack,
  query: SurfaceQuery,
  usable: (surface: Surface) => boolean,
): Promise<Surface> {
  const { on, user } = query;
  if (on === "message") return findMessage(slack, query, usable);
  return find(slack, query, `${on} of ${user}`, () => [slack.as(user)[on]() ?? []].flat(), usable);
}

async function find<Found extends Surface>(
  slack: StandInSlack,
  { containing = "", wait }: MessageQuery,
  sought: string,
  candidates: () => Found[],
  usable: (surface: Found) => boolean,
): Promise<Found> {
  const named = (surface: Found) => textOf(surface).includes(containing);
  // With text to go by, only the newest card that has it counts: an older one is another question.
  const look = () => (containing ? candidates().filter(named).slice(-1) : candidates()).findLast(usable);
  try {
    return await slack.until(look, wait * 1000);
  } catch (error) {
    if (!(error instanceof TimedOut)) throw error;
    const nearest = candidates().findLast(named);
    throw new ImpossibleAction(
      nearest
        ? `No ${sought} has that control. The newest has ${JSON.stringify(labelsOf(nearest))}.`
        : `There is no ${sought}${containing && ` containing ${JSON.stringify(containing)}`}.`,
    );
  }
}
