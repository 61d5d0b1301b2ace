import { z } from "zod";
import { everyItem } from "../../client/api.ts";
import { describeUnposted, type Unposted } from "../../client/unposted.ts";
import type { DeliveryAsRead } from "../../wire/delivery.ts";
import type { Item } from "../../wire/item.ts";
import { itemKey } from "../../wire/post.ts";
import { isForModel, isPromptKey, itemOf } from "../prompts/answers.ts";
import { readBack } from "./read-back.ts";
import { type Call, defineTool, session } from "./tool.ts";

/** Of the items that neither await a reply nor have news. All of a long session's would crowd the model out. */
const LATEST_SHOWN = 20;

export const readInbox = defineTool({
  name: "read_inbox",
  description:
    "List this session's items: open ones with their question, settled ones with their answer, and what is new. Check it before you ask something again.",
  readOnly: true,
  input: z.strictObject({ key: itemKey.optional().describe("Only this item."), session }),
  run: ({ key }, call) => readSession(key, call),
});

/** `findUnposted` is for a server with a spool, where a key's latest post may be in a file. */
export async function readSession(
  key: string | undefined,
  { api, session: name, signal }: Call,
  findUnposted: (items: Item[]) => Unposted[] = () => [],
) {
  // The mailbox first, so that the list is at least as new as the mail that this takes out of it.
  const deliveries = await api.deliveries({ session: name }, { signal });
  const listed = await everyItem((page) => api.items({ session: name, key, page }, { signal }));
  const unposted = findUnposted(listed).filter(
    (each) => each.session === name && each.key === (key ?? each.key),
  );
  const isShown = (about: string) => about === (key ?? about) && !unposted.some((each) => each.key === about);
  const all = listed.filter((item) => isShown(item.key) && (key ?? !isPromptKey(item.key)));
  const mail = deliveries.filter((each) => {
    const about = itemOf(each)?.key;
    return about !== undefined && isShown(about) && isForModel(each);
  });

  const withNews = new Set(mail.map((each) => itemOf(each)?.id));
  const matters = (item: Item) => withNews.has(item.id) || (item.status === "open" && item.needsReply);
  const others = all.filter((item) => !matters(item)).sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  const items = [...all.filter(matters), ...others.slice(0, LATEST_SHOWN)];

  const settle = (each: DeliveryAsRead) => {
    const { id, revision } = itemOf(each) ?? {};
    const shown = items.find((item) => item.id === id && item.revision === revision);
    const isOutcome = each.type === "item.answered" || each.type === "item.expired";
    // Reading an outcome leaves its webhook to go; acknowledging it would not.
    return shown && isOutcome ? api.item(shown.id, { revision }, { signal }) : api.ack(each.id, { signal });
  };
  await Promise.all(mail.map(settle));

  const open = all.filter((item) => item.status === "open").length;
  const leftOut = all.length - items.length;
  const summary = `${open} open, ${all.length - open} settled.`;
  const more = leftOut > 0 ? ` ${leftOut} older ones are left out: read one by its key.` : "";
  const news = mail.map((each) => `New: ${each.data.text}`);
  const inFiles = unposted.slice(-LATEST_SHOWN);
  return {
    message: [summary + more, ...news, ...inFiles.map(describeUnposted)].join("\n"),
    items: [...inFiles.map(readBackUnposted), ...items.map(readBack)],
  };
}

/** The key's earlier question is named but not shown, so that its answer cannot pass for this one's. */
const readBackUnposted = ({ key, path, why, earlier }: Unposted) => ({
  key,
  status: "unposted",
  path,
  why,
  earlier: earlier && { id: earlier.id, revision: earlier.revision },
});
