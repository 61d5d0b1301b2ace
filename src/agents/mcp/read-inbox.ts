import { z } from "zod";
import { everyItem } from "../../client/api.ts";
import type { DeliveryAsRead } from "../../wire/delivery.ts";
import type { Item } from "../../wire/item.ts";
import { itemKey } from "../../wire/post.ts";
import { isForModel, isPromptKey, itemOf } from "../prompts/answers.ts";
import { readBack } from "./read-back.ts";
import { defineTool, session } from "./tool.ts";

/** Of the items that neither await a reply nor have news. All of a long session's would crowd the model out. */
const LATEST_SHOWN = 20;

export const readInbox = defineTool({
  name: "read_inbox",
  description:
    "List this session's items: open ones with their question, settled ones with their answer, and what is new. Check it before you ask something again.",
  readOnly: true,
  input: z.strictObject({ key: itemKey.optional().describe("Only this item."), session }),
  async run({ key }, { api, session: name, signal }) {
    // The mailbox first, so that the list is at least as new as the mail that this takes out of it.
    const mail = (await api.deliveries({ session: name }, { signal })).filter((each) => {
      const about = itemOf(each)?.key;
      return about !== undefined && about === (key ?? about) && isForModel(each);
    });
    const listed = await everyItem((page) => api.items({ session: name, key, page }, { signal }));
    const all = listed.filter((item) => key ?? !isPromptKey(item.key));

    const withNews = new Set(mail.map((each) => itemOf(each)?.id));
    const matters = (item: Item) => withNews.has(item.id) || (item.status === "open" && item.needsReply);
    const others = all
      .filter((item) => !matters(item))
      .sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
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
    const news = mail.map((each) => `\nNew: ${each.data.text}`).join("");
    return { message: summary + more + news, items: items.map(readBack) };
  },
});
