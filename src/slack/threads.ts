import { setTimeout as sleep } from "node:timers/promises";
import { renderPrivate } from "../../blocks/private.ts";
import { answer, hasJustChanged, recordRefusal, type Taken } from "../inbox/answer.ts";
import { commentAsPerson } from "../inbox/conversation.ts";
import type { Actor } from "../inbox/directory.ts";
import type { Draft } from "../inbox/draft.ts";
import { refuseActor } from "../inbox/eligibility.ts";
import type { ItemSituation } from "../store/records.ts";
import { MAX } from "../wire/bounds.ts";
import { Refusal } from "../wire/refusals.ts";
import { isRefusing } from "../wire/reply.ts";
import { isKnownResponse } from "../wire/responses.ts";
import { offerUndo } from "./aftermath.ts";
import type { Bot } from "./bot.ts";
import { attachedFiles, markdownFromSlack, opensWithMention } from "./markup.ts";
import type { Message } from "./messages.ts";
import { readThreadReply } from "./thread-words.ts";
import { viewOf } from "./view.ts";

/** A message as an event or a thread's history gives it. */
export interface Posted {
  ts?: string;
  thread_ts?: string;
  subtype?: string;
  user?: string;
  bot_id?: string;
  parent_user_id?: string;
  text?: string;
  blocks?: unknown[];
  files?: unknown[];
  attachments?: unknown[];
}

interface ThreadReply {
  at: number;
  text: string;
  attached: string;
  addressesSomeoneElse: boolean;
}

/** `aside` is told to the person although their comment was taken. */
type Heard = Taken | { aside?: string } | Refusal;

const BY_A_PERSON = [undefined, "thread_broadcast", "file_share"];
/** An event has three seconds, and nothing else to spend them on. */
const LOOK_UP_MS = 2000;
const TOO_EARLY =
  "The card changed at about the time you replied, so your reply went to the agent as a comment and not as an answer. Please read it again.";
const UNREAD = new Refusal(
  "unread",
  "This card does not show everything. Open View all, and answer at its end.",
);
const TOO_LONG = new Refusal(
  "too_large",
  `An answer may be ${MAX.note} characters long. Yours was not recorded.`,
);

/**
 * Takes a reply in a card's thread exactly once, however often and by whatever way it arrives.
 * It has committed by the time this resolves, and only then is the event acknowledged.
 */
export async function onThreadMessage(bot: Bot, channel: string, posted: Posted, isCatchUp = false) {
  const { ts, thread_ts: thread, user } = posted;
  if (!ts || !thread || thread === ts || !user || posted.bot_id || !BY_A_PERSON.includes(posted.subtype))
    return;
  const { botUserId } = await bot.installation();
  const receipt = `reply ${channel} ${ts}`;
  const find = () => bot.store.situations.ofMessage(channel, thread, [receipt]);
  // A very quick reply can overtake the record of where its card is.
  const known =
    (await find()) ?? (posted.parent_user_id === botUserId ? await sleep(300).then(find) : undefined);
  if (!known || receipt in known.receipts || user === botUserId) return;

  const mentioned = opensWithMention(posted.text ?? "");
  const storable = (text: string) => text.replaceAll("\0", "\uFFFD").toWellFormed();
  const markdown = storable(markdownFromSlack(posted));
  const reply = {
    at: Number(ts) * 1000,
    text:
      mentioned && mentioned === botUserId
        ? markdown.replace(`@${mentioned}`, "").replace(/^[\s,:]+/, "")
        : markdown,
    attached: storable(attachedFiles(posted)),
    addressesSomeoneElse: mentioned !== undefined && mentioned !== botUserId,
  };
  if (!reply.text.trim() && !reply.attached) return;

  const once =
    (take: (draft: Draft<ItemSituation>) => Heard) =>
    (draft: Draft<ItemSituation>): Heard | undefined => {
      if (receipt in draft.read.receipts) return undefined;
      draft.receipts[receipt] = {};
      const heard = take(draft);
      const name = typeof heard === "string" ? "white_check_mark" : "speech_balloon";
      if (!(heard instanceof Refusal)) draft.notes.push({ kind: "reaction", ts, name });
      return heard;
    };
  const { result, situation } = await bot.people.act(
    user,
    known,
    (draft, actor) => once(() => hear(draft, actor, reply))(draft),
    { receipt, withinMs: LOOK_UP_MS },
  );
  if (result instanceof Refusal && result.code === "unavailable") {
    if (isCatchUp) throw new Error("Slack did not say who wrote a reply");
    // They are about to be told that it was not recorded, so no later catch-up may record it.
    const marked = await bot.ledger.transact(
      known.item.id,
      find,
      once(() => result),
    );
    if (!marked?.result) return;
  }

  const tell = (message: Message) => bot.messages.whisper({ channel, thread }, user, message);
  if (result instanceof Refusal) {
    const offer =
      result === UNREAD ? { view: viewOf(situation), controls: ["view-all" as const] } : undefined;
    bot.inBackground(tell(renderPrivate(result.detail, { people: result.people, offer })));
  } else if (typeof result === "string") bot.inBackground(offerUndo(bot, user, result, situation, tell));
  else if (result?.aside) bot.inBackground(tell(renderPrivate(result.aside)));
}

function hear(
  draft: Draft<ItemSituation>,
  actor: Actor,
  { at, text, attached, addressesSomeoneElse }: ThreadReply,
): Heard {
  const { content, state } = draft.item;
  const withFiles = (words?: string) => [words, attached].filter(Boolean).join("\n\n") || undefined;
  const comment = (aside?: string) => commentAsPerson(draft, actor, withFiles(text) ?? "") ?? { aside };
  const refuse = (refusal: Refusal) =>
    recordRefusal(draft, actor, "thread", refuseActor(actor, draft.read.inbox.rules, draft.item) ?? refusal);

  const { response } = content;
  if (addressesSomeoneElse || !isKnownResponse(response)) return comment();
  if (response.type === "text" && state.outcome) return comment();
  const reading = readThreadReply(response, text);
  if ("comment" in reading) return comment(state.outcome ? undefined : reading.ambiguous);

  // Typed before an undo, it must not bring the answer back by arriving after it.
  const predatesRound = state.roundOpenedAt > state.postedAt && at < state.roundOpenedAt;
  if (predatesRound || hasJustChanged(draft.read, at)) return comment(TOO_EARLY);

  const reply = { ...reading.reply, note: withFiles(reading.reply.note) };
  if (Array.from(reply.note ?? "").length > MAX.note) return refuse(TOO_LONG);
  const saysYes = !isRefusing(reply) && reply.reply !== "answered";
  if (saysYes && draft.read.card.shown?.abridged && (!state.outcome || response.type === "none"))
    return refuse(UNREAD);
  return answer(draft, { actor, via: "thread", saw: { round: state.round }, reply });
}
