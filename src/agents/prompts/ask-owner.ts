import { type Api, everyItem } from "../../client/api.ts";
import { isRefused } from "../../client/errors.ts";
import type { Block } from "../../wire/blocks.ts";
import { MAX } from "../../wire/bounds.ts";
import type { Answer, Item, PostedItem } from "../../wire/item.ts";
import { Refusal } from "../../wire/refusals.ts";
import { isPromptKey, promptKey } from "./answers.ts";
import type { Card } from "./cards.ts";

export interface Prompt {
  session: string;
  /** Unique among all of the agent's prompts. Asking again under it finds the same cards. See `promptKey`. */
  id: string;
  cards: Card[];
}

/** The prompt will get no answer from Slack. The message says why. */
class Unanswered extends Error {}

/** One of its cards was closed. The message is the reason that the card shows. */
export class TakenBack extends Unanswered {}

async function fitted(card: Card) {
  const isLong = (block: Block) => "text" in block && (block.text?.length ?? 0) > MAX.blockText;
  // Spreading loads the credential rules, which few prompts need.
  const whole = card.blocks.some(isLong) ? (await import("./spread.ts")).spread(card) : card;
  if (whole instanceof Refusal) throw new Unanswered(whole.detail);
  return whole;
}

/** The server's refusal speaks of a post's fields, which whoever reads this never wrote. */
function whyNobodyMayAnswer(detail: string) {
  if (detail.includes("has an owner"))
    return "Only the agent's owner may answer its prompts, and it has none: askwire agent set NAME --owner USER_ID";
  const cause = detail.includes("only 0 could")
    ? "this inbox does not let them answer. An admin can add them to its responders"
    : "this inbox's quorum takes more than one approval. Use an inbox with a quorum of 1";
  return `A prompt is for one person alone (whoever started the session, or else the agent's owner), and ${cause}.`;
}

async function post(api: Api, { session, id, cards }: Prompt, expiresInSeconds?: number) {
  const posted: PostedItem[] = [];
  for (const [position, card] of (await Promise.all(cards.map(fitted))).entries()) {
    const key = promptKey(id, position);
    // These cards run commands on the owner's machine, so nobody else may answer them.
    const item = { ...card, key, session, responders: ["owner"], expiresInSeconds };
    try {
      posted.push(await api.post(item, { idempotencyKey: key }));
    } catch (error) {
      if (!isRefused(error, "unsatisfiable_rules")) throw error;
      throw new Unanswered(whyNobodyMayAnswer(error.detail));
    }
  }
  return posted;
}

function giveUpIfUnseen({ card }: Item) {
  if (card.state === "failed") throw new Unanswered(`Slack will not show the card: ${card.error}`);
}

/**
 * Posts a prompt's cards and gives the owner's answers, in order. It waits through outages, and never spools.
 * Whatever it throws, the caller makes no decision and calls `takeBack`.
 */
export async function askOwner(
  api: Api,
  prompt: Prompt,
  { signal, expiresInSeconds }: { signal?: AbortSignal; expiresInSeconds?: number } = {},
): Promise<Answer[]> {
  // A post is never aborted: it could land after the caller had looked for cards to take back.
  const posted = await post(api, prompt, expiresInSeconds);
  const done = new AbortController();
  const options = {
    signal: AbortSignal.any([done.signal, ...(signal ? [signal] : [])]),
    onOpen: giveUpIfUnseen,
  };
  const answerTo = async ({ id, postedRevision }: PostedItem) => {
    const { status, answer, item } = await api.waitForOutcome(id, postedRevision, options);
    if (status === "answered" && answer) return answer;
    if (status === "closed") throw new TakenBack(item.closedReason);
    throw new Unanswered(status === "expired" ? "Nobody answered in time." : `The card was ${status}.`);
  };
  return Promise.all(posted.map(answerTo)).finally(() => done.abort());
}

/** An answered card cannot be closed, so it is first drawn again as a notice. */
async function overrule(api: Api, { id, revision }: Item, reason: string) {
  const { key, session, title, blocks, answer } = await api.item(id, { revision });
  if (!answer) return;
  const notice = { key, session, title, blocks: blocks as Block[], response: { type: "none" as const } };
  await api.post({ ...notice, ifRevision: revision });
  await api.close(id, { reason: `${reason} The answer given here (${answer.reply}) had no effect.` });
}

async function withdraw(api: Api, item: Item, reason: string) {
  try {
    await api.close(item.id, { reason });
  } catch (error) {
    if (!isRefused(error, "already_settled")) throw error;
    await overrule(api, item, reason).catch((failure: unknown) => {
      // Another process is doing the same.
      if (!isRefused(failure, "revision_conflict")) throw failure;
    });
  }
}

/** Makes a prompt's cards say that Slack did not decide it, also where someone has answered there. */
export async function takeBack(
  api: Api,
  session: string,
  promptId: string,
  cardCount: number,
  reason: string,
) {
  const takeBackOne = async (_: unknown, position: number) => {
    const [item] = (await api.items({ session, key: promptKey(promptId, position) })).items;
    if (item) await withdraw(api, item, reason);
  };
  await Promise.all(Array.from({ length: cardCount }, takeBackOne));
}

/** Closes the cards of all prompts that a session still has open, and counts them. */
export async function takeBackAll(api: Api, session: string, reason: string) {
  const items = await everyItem((page) => api.items({ session, status: "open", page }));
  const open = items.filter(({ key }) => isPromptKey(key));
  await Promise.all(open.map((item) => withdraw(api, item, reason)));
  return open.length;
}
