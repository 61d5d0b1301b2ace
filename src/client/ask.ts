import type { Answer, Item, PostedItem } from "../wire/item.ts";
import type { Post } from "../wire/post.ts";
import type { Api, CallOptions, Standing, WaitOptions } from "./api.ts";
import { isRefused, Unreachable } from "./errors.ts";

const POST_RETRY_SECONDS = 60;
/** How long an abort waits for each of: the post that is under way, and taking it back. */
const GRACE_MS = 3000;

const REASON = "The agent stopped waiting for an answer.";
const TOO_LATE = "The agent was stopped just as this was answered, and has not acted on the answer.";

/** What became of the card after an abort. With `unknown`, it may still be open. */
export type TakenBack = { card: "gone" } | { card: "answered"; answer: Answer } | { card: "unknown" };

export interface AskingOptions extends Omit<CallOptions, "giveUp">, Pick<WaitOptions, "onOpen"> {
  idempotencyKey?: string;
  onPosted?: (item: PostedItem) => unknown;
  onTakenBack?: (result: TakenBack) => void;
}

/** Posts, and waits on that revision. An abort takes the card back and throws, even if an answer beat it. */
export async function askAndWait(api: Api, post: Post, options: AskingOptions = {}): Promise<Standing> {
  const { signal, onRetry, onOpen, onPosted, onTakenBack } = options;
  signal?.throwIfAborted();
  const item = await postDespiteAbort(api, post, options);
  try {
    await onPosted?.(item);
    const standing = await api.waitForOutcome(item.id, item.postedRevision, { signal, onRetry, onOpen });
    signal?.throwIfAborted();
    return standing;
  } catch (error) {
    if (signal?.aborted) {
      const result = await takeBack(api, item.id, item.postedRevision);
      onTakenBack?.(result);
    }
    throw error;
  }
}

/** A post that is cut off would leave a card whose id nobody knows, so it gets a moment to finish. */
async function postDespiteAbort(api: Api, post: Post, options: AskingOptions) {
  const { signal, failFast, idempotencyKey, onRetry, retrySeconds = POST_RETRY_SECONDS } = options;
  const grace = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const onAbort = () => (timer = setTimeout(() => grace.abort(), GRACE_MS));
  signal?.addEventListener("abort", onAbort);
  try {
    return await api.post(post, {
      signal: grace.signal,
      giveUp: signal,
      failFast,
      idempotencyKey,
      retrySeconds,
      onRetry,
    });
  } catch (error) {
    if (!signal?.aborted) throw error;
    const isInDoubt = grace.signal.aborted || (error instanceof Unreachable && error.mayHaveArrived);
    options.onTakenBack?.({ card: isInDoubt ? "unknown" : "gone" });
    throw signal.reason;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
  }
}

async function takeBack(api: Api, id: Item["id"], revision: number): Promise<TakenBack> {
  const call = { signal: AbortSignal.timeout(GRACE_MS), failFast: true };
  try {
    await api.close(id, { reason: REASON, revision }, call).catch((error: unknown) => {
      if (!isRefused(error, "already_settled", "revision_conflict")) throw error;
    });
    // This read also keeps a late answer out of the mailbox, where something else might act on it.
    const { answer } = await api.waitForOutcome(id, revision, { ...call, seconds: 0 });
    if (!answer?.by.length) return { card: "gone" };
    // Whoever approved believes that it is going ahead.
    await api.comment(id, TOO_LATE, call).catch(() => undefined);
    return { card: "answered", answer };
  } catch {
    return { card: "unknown" };
  }
}
