import { renderPrivate } from "../../blocks/private.ts";
import { UNIDENTIFIED } from "../inbox/directory.ts";
import type { Draft } from "../inbox/draft.ts";
import { steer } from "../inbox/starts.ts";
import type { Situation } from "../store/records.ts";
import { Refusal } from "../wire/refusals.ts";
import { offerUndo } from "./aftermath.ts";
import type { Bot } from "./bot.ts";
import { failureOf } from "./failures.ts";
import { type Heard, hear, UNREAD } from "./hearing.ts";
import type { Message } from "./messages.ts";
import { type Posted, readPosted, type ThreadReply, withFiles } from "./posted.ts";
import { viewOf } from "./view.ts";

/** An event has three seconds, and nothing else to spend them on. */
const LOOK_UP_MS = 2000;

const IN_A_DIGEST =
  "A digest holds many asks, so a reply here answers none and reaches no agent. Use Review.";

const ON_A_COPY = "This is an old copy of the card, so your reply reached no agent. Use the newer one.";

const PREDATES_RESTORE = new Refusal(
  "too_late",
  "Askwire was restored from a backup that is older than your reply here. If that still applies, write it again.",
);

interface Arrival {
  reply: ThreadReply;
  receipt: string;
  tell: (message: Message) => Promise<void>;
}

/** A transition that runs only for a reply that has no receipt yet, and marks a reply that it takes. */
const once =
  <Read extends Situation, Rest extends unknown[]>(
    { receipt, reply }: Arrival,
    take: (draft: Draft<Read>, ...rest: Rest) => Heard,
  ) =>
  (draft: Draft<Read>, ...rest: Rest) => {
    if (receipt in draft.read.receipts) return undefined;
    draft.receipts[receipt] = {};
    const predatesRestore = Number(reply.ts) * 1000 < (draft.session.settings?.restoredAt ?? 0);
    const heard = predatesRestore ? PREDATES_RESTORE : take(draft, ...rest);
    const name = typeof heard === "string" ? "white_check_mark" : "speech_balloon";
    if (!(heard instanceof Refusal)) draft.notes.push({ kind: "reaction", ts: reply.ts, name });
    return heard;
  };

/**
 * Takes a reply in a card's thread exactly once, however often and by whatever way it arrives.
 * It has committed by the time this resolves, and only then is the event acknowledged.
 */
export async function onThreadMessage(bot: Bot, channel: string, posted: Posted, isCatchUp = false) {
  if (!posted.thread_ts || posted.bot_id) return;
  const { botUserId } = await bot.installation();
  const reply = readPosted(posted, botUserId);
  if (!reply) return;
  const card =
    (await bot.store.cards.findByMessage(channel, reply.thread)) ??
    (posted.parent_user_id === botUserId ? await findByTag(bot, channel, reply.thread) : undefined);
  if (!card) return;

  const receipt = `reply ${channel} ${reply.ts}`;
  const tell = (message: Message) =>
    bot.messages.whisper({ channel, thread: reply.thread }, reply.user, message);
  if (card.ts && card.ts !== reply.thread) return bot.inBackground(tell(renderPrivate(ON_A_COPY)));
  if (card.kind === "digest") return bot.inBackground(tell(renderPrivate(IN_A_DIGEST)));
  const arrival = { reply, receipt, tell };
  const { situations, starts } = bot.store;
  const start = card.kind === "session" ? await starts.find(card.id) : undefined;
  const load = (): Promise<Situation | undefined> =>
    start
      ? situations.ofSession(start.agentId, start.session, [receipt])
      : situations.ofItem(card.id, [receipt]);

  let refusal = await (start ? inSessionThread(bot, arrival, load) : inItemThread(bot, arrival, card.id));
  if (refusal === UNIDENTIFIED) {
    if (isCatchUp) throw new Error("Slack did not say who wrote a reply");
    // They are about to be told that it was not recorded, so no later catch-up may record it.
    if (
      !(
        await bot.ledger.transact(
          card.id,
          load,
          once(arrival, () => UNIDENTIFIED),
        )
      )?.result
    )
      refusal = undefined;
  }
  if (refusal) bot.inBackground(tell(renderPrivate(refusal.detail, { people: refusal.people })));
}

/** A reply can overtake the record of where its card is: the post's own reply was lost, or its painter died. */
async function findByTag(bot: Bot, channel: string, thread: string) {
  const tag = await bot.messages.tagOfRoot(channel, thread).catch((error: unknown) => {
    if (failureOf(error)?.kind !== "message-gone") throw error;
  });
  return tag ? bot.store.cards.find(tag) : undefined;
}

async function inItemThread(bot: Bot, arrival: Arrival, itemId: string) {
  const { reply, receipt, tell } = arrival;
  const known = await bot.store.situations.ofItem(itemId, [receipt]);
  if (!known || receipt in known.receipts) return undefined;
  const { result, situation } = await bot.people.act(
    reply.user,
    known,
    "thread",
    once(arrival, (draft, actor) => hear(draft, actor, reply)),
    { receipt, withinMs: LOOK_UP_MS },
  );
  if (result === UNREAD) {
    bot.inBackground(
      tell(renderPrivate(UNREAD.detail, { offer: { view: viewOf(situation), controls: ["view-all"] } })),
    );
  } else if (result instanceof Refusal) return result;
  else if (typeof result === "string") bot.inBackground(offerUndo(bot, reply.user, result, situation, tell));
  else if (result?.aside) bot.inBackground(tell(renderPrivate(result.aside)));
  return undefined;
}

async function inSessionThread(bot: Bot, arrival: Arrival, load: () => Promise<Situation | undefined>) {
  const { reply } = arrival;
  // People talking to each other beside a session do not instruct it.
  if (reply.addressesSomeoneElse) return undefined;
  const text = withFiles(reply, reply.text) ?? "";
  const heard = await bot.starts.act(
    reply.user,
    load,
    once(arrival, (draft, actor) => steer(draft, actor, text) ?? {}),
    LOOK_UP_MS,
  );
  return heard instanceof Refusal ? heard : undefined;
}
