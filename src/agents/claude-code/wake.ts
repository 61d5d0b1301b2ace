import { everyItem, paceWaits, randomId } from "../../client/api.ts";
import { drainForAll } from "../../client/drain.ts";
import { MAX } from "../../wire/bounds.ts";
import type { DeliveryAsRead } from "../../wire/delivery.ts";
import { isForModel, isPromptKey, itemOf } from "../prompts/answers.ts";
import type { Hook, HookResult } from "./hook-event.ts";
import { abortWhen, HAS_ASKED, TOLD, UNREVIVED, WATCHER } from "./session-files.ts";

const NEWS: Record<string, string> = {
  "item.answered": "has been answered",
  "item.expired": "has expired",
  "item.commented": "has a new comment",
  "item.failed": "cannot be shown in Slack",
};

/** Claude Code tells the model that a hook's text is nobody's word, so the answer itself is left to the tool. */
const wakeUpFor = (mail: DeliveryAsRead[]) =>
  [
    ...new Set(
      mail.map((each) => `Your Askwire item ${itemOf(each)?.key} ${NEWS[each.type] ?? "has changed"}.`),
    ),
    "Call read_inbox to see what was said, and by whom.",
  ].join("\n");

/** An ask that was spooled during an outage is awaited too, so it must be posted first. */
async function awaitsAnswer(hook: Hook, signal: AbortSignal) {
  const { api, session, settings, files } = hook;
  const patiently = { signal, retrySeconds: Infinity };
  const wasResumedOffline = files.has(UNREVIVED);
  // An ended session gets no mail.
  if (wasResumedOffline) await (await import("./lifecycle.ts")).announce(hook, patiently);
  if (wasResumedOffline || files.has(HAS_ASKED)) {
    await api.sessions({}, patiently);
    await drainForAll(api, settings, { signal });
  }
  const open = await everyItem((page) => api.items({ session, status: "open", page }, { signal }));
  const hasAsked = open.some(({ key }) => !isPromptKey(key));
  // It may have asked before it last exited, which removed its files.
  if (hasAsked && files.has(WATCHER)) files.write(HAS_ASKED, true);
  return hasAsked;
}

async function awaitMail(hook: Hook, signal: AbortSignal) {
  const { api, session, files } = hook;
  const told = files.read<string[]>(TOLD) ?? [];
  // A model that was woken and did not read is not woken again. The answer stays on its item.
  const isSpent = (each: DeliveryAsRead) => told.includes(each.id) || !isForModel(each);
  // Asked before the mailbox is, so that an answer between the two is found in it.
  const stays = await awaitsAnswer(hook, signal);
  const options = { signal, retrySeconds: Infinity };
  for (;;) {
    const asked = performance.now();
    const mail = (await api.deliveries({ session, wait: stays ? MAX.waitSeconds : 0 }, options)).filter(
      itemOf,
    );
    await Promise.all(mail.filter(isSpent).map(({ id }) => api.ack(id, options)));
    const news = mail.filter((each) => !isSpent(each));
    if (news.length > 0 || !stays) return news;
    await paceWaits(asked, signal);
  }
}

/** Stays while the session idles with an open item, and wakes it at the first news. */
export async function wakeOnMail(hook: Hook): Promise<HookResult> {
  if (!hook.isAttended) return {};
  const { files } = hook;
  const id = randomId();
  files.write(WATCHER, id);
  const isReplaced = () => files.read(WATCHER) !== id && "replaced";
  const signal = AbortSignal.any([hook.signal, abortWhen(isReplaced)]);
  try {
    const news = await awaitMail(hook, signal);
    if (news.length === 0 || isReplaced()) return {};
    files.write(
      TOLD,
      news.map((each) => each.id),
    );
    return { wake: wakeUpFor(news) };
  } catch (error) {
    if (signal.aborted) return {};
    throw error;
  }
}
