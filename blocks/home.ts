import type { HomeView } from "@slack/types";
import { draw, type Drawing } from "./drawing.ts";
import { context, header, type Message, mrkdwn, section } from "./elements.ts";
import { ROOM, type Room } from "./limits.ts";
import { briefEntry, type Listed, wholeEntry } from "./listing.ts";
import { type Part, weighAll } from "./paging.ts";
import { counted } from "./text.ts";

export type { Listed } from "./listing.ts";

export interface Lists {
  /** Most pressing first. */
  waiting: Listed[];
  waitingTotal: number;
  settled: Listed[];
  /** Something may be missing. */
  incomplete?: boolean;
}

export const UNKNOWN_LISTS: Lists = { waiting: [], waitingTotal: 0, settled: [], incomplete: true };

const INCOMPLETE =
  "⚠️ Askwire could not check everything, so items may be missing. Please look again in a moment.";

/** For the two headings, the warning, and the line that counts what is left out. */
const FRAME: Room = { weight: 400, blocks: 4 };

/** Lists as many items as the room holds, then shows whole as many of them as it still holds. */
function layOut(lists: Lists, now: number, room: Room, place: { heading: string; rule: Part[] }): Part[] {
  const left = { weight: room.weight - FRAME.weight, blocks: room.blocks - FRAME.blocks };
  function claim(parts: Part[], instead: Part[] = []) {
    const weight = weighAll(parts) - weighAll(instead);
    const blocks = parts.length - instead.length;
    if (weight > left.weight || blocks > left.blocks) return false;
    left.weight -= weight;
    left.blocks -= blocks;
    return true;
  }

  const settled = lists.settled.map((listed) => briefEntry(listed, now)).filter((entry) => claim(entry));
  const listed: { item: Listed; entry: Part[] }[] = [];
  for (const item of lists.waiting) {
    const entry = briefEntry(item, now);
    if (!claim([...entry, ...place.rule])) break;
    listed.push({ item, entry });
  }
  const waiting = listed.flatMap(({ item, entry }) => {
    const whole = wholeEntry(item, now);
    return [...place.rule, ...(whole && claim(whole, entry) ? whole : entry)];
  });

  const more = lists.waitingTotal - listed.length;
  return [
    header(
      lists.waitingTotal > 0
        ? `${place.heading} (${lists.waitingTotal.toLocaleString("en-US")})`
        : place.heading,
    ),
    ...(lists.incomplete ? [section(mrkdwn(INCOMPLETE))] : []),
    ...waiting,
    ...(more > 0
      ? [context(mrkdwn(`${counted(more, "more is", "more are")} waiting. Answer these to see the next.`))]
      : []),
    ...(more <= 0 && listed.length === 0 && !lists.incomplete
      ? [section(mrkdwn("Nothing is waiting. 🎉"))]
      : []),
    ...(settled.length > 0 ? [header("Settled lately"), ...settled.flat()] : []),
  ];
}

export const renderHome = (lists: Lists, now: number, drawing?: Drawing): HomeView => ({
  type: "home",
  blocks: draw(
    layOut(lists, now, ROOM.home, { heading: "Waiting for you", rule: [{ type: "divider" }] }),
    drawing,
  ),
});

export const renderChannelList = (lists: Lists, now: number, drawing?: Drawing): Message => ({
  text: lists.incomplete
    ? INCOMPLETE
    : `${counted(lists.waitingTotal, "item is", "items are")} waiting for you here.`,
  blocks: draw(layOut(lists, now, ROOM.message, { heading: "Waiting for you here", rule: [] }), drawing),
});

const COMMANDS = [
  "*Commands*",
  "`/askwire`  what waits for you in this conversation",
  "`/askwire start`  start an agent, on a task that you type after it or on the plan",
  "`/askwire plan`  read the plan",
  "`/askwire token`  a personal token, to answer from a terminal",
  "`/askwire token revoke`  end that token",
  "`/askwire help`  this help",
];

const THREAD_WORDS = [
  "*Answering in a card's thread*",
  "`approve` or `decline`  for an approval",
  "`done`  for a task",
  "`ack`  for a notice",
  "`2`, or the option's exact label  for a choice",
  "`decline: use staging`  adds a note",
  "",
  "A question that asks for text takes your reply as its answer. Any other reply reaches the agent as a comment, and the item stays open.",
];

export const renderHelp = (): Message => ({
  text: "How to use Askwire",
  blocks: [
    header("Askwire"),
    section(
      mrkdwn("Agents ask here when they need a person. The app's Home tab lists all that waits for you."),
    ),
    section(mrkdwn(COMMANDS.join("\n"))),
    section(mrkdwn(THREAD_WORDS.join("\n"))),
  ],
});
