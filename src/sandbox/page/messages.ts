import type { Drawn } from "../screen.ts";
import type { Message } from "../workspace/messages.ts";
import { drawBlocks } from "./blocks.ts";
import { clockTime } from "./dates.ts";
import { h } from "./dom.ts";
import type { Part } from "./dom.ts";
import { emoji, hueOf, nameOf } from "./names.ts";
import { addressOf, here } from "./place.ts";
import { act } from "./requests.ts";
import { drawText } from "./text.ts";

export function messagePart(message: Drawn<Message>, inThread: boolean): Part {
  return [[here().user, message.surface], () => drawMessage(message, inThread)];
}

export function drawAvatar(user: string, isApp = false): HTMLElement {
  if (isApp) return h("img.avatar", { src: "/assets/page/static/icon.svg", alt: "" });
  const avatar = h("span.avatar", { ariaHidden: "true" }, nameOf(user).slice(0, 2));
  avatar.style.setProperty("--hue", String(hueOf(user)));
  return avatar;
}

function drawMessage({ surface: message, entered }: Drawn<Message>, inThread: boolean): HTMLElement {
  const { channel, ts, user, blocks, visibleTo, reply_count: replies, reactions = [], files = [] } = message;
  const isApp = message.bot_id !== undefined;
  const address = { channel, ts };
  const openThread = () => (location.hash = addressOf({ thread: message.thread_ts ?? ts }));
  const tool = (label: string, onclick: () => void) => h("button", { onclick }, label);
  return h<"article">(
    `article.message.${visibleTo ? "private" : ""}`,
    {},
    visibleTo !== undefined && h("p.only-you", {}, "Only visible to you"),
    drawAvatar(user, isApp),
    h(
      "div.content",
      {},
      h(
        "div.byline",
        {},
        h("b", {}, message.subtype === "tombstone" ? "Deleted" : nameOf(user)),
        isApp && h("span.badge", {}, "APP"),
        h("time", {}, clockTime(new Date(Number(ts) * 1000))),
        message.edited && !isApp && h("small", {}, "(edited)"),
      ),
      blocks
        ? drawBlocks(blocks, { address, entered })
        : h("div.text", {}, ...drawText({ type: "mrkdwn", text: message.text })),
      ...files.map(({ name }) => h("span.chip", {}, `📎 ${name}`)),
      ...reactions.map(({ name, count }) =>
        h("span.reaction", { title: `:${name}:` }, `${emoji(name)} ${count}`),
      ),
      !inThread &&
        Boolean(replies) &&
        h("button.replies", { onclick: openThread }, replies === 1 ? "1 reply" : `${replies} replies`),
    ),
    h(
      "div.tools",
      {},
      !inThread && !visibleTo && tool("Reply in thread", openThread),
      tool(visibleTo ? "Dismiss" : "Delete", () => void act("delete", { ...address, wait: 0 })),
    ),
  );
}
