import type { BlockAction } from "@slack/bolt";
import type { ModalView } from "@slack/types";
import type { Values } from "../../blocks/answers.ts";
import type { Detail } from "../../blocks/card.ts";
import { renderNoticeModal } from "../../blocks/modal.ts";
import { renderPrivate } from "../../blocks/private.ts";
import { Refusal } from "../wire/refusals.ts";
import type { Bot } from "./bot.ts";
import { DETAILS } from "./draw.ts";
import { failureOf } from "./failures.ts";
import { type Message, respond } from "./messages.ts";

/** Where a click came from, and so how to speak to that person alone. */
export class Origin {
  readonly is: "card" | "private" | "home" | "modal";
  readonly userId: string;
  readonly #bot: Bot;
  readonly #body: BlockAction;

  constructor(bot: Bot, body: BlockAction) {
    this.#bot = bot;
    this.#body = body;
    this.userId = body.user.id;
    if (body.view) this.is = body.view.type === "home" ? "home" : "modal";
    else this.is = body.container.is_ephemeral ? "private" : "card";
  }

  get values(): Values {
    return this.#body.view?.state.values ?? this.#body.state?.values ?? {};
  }

  get message(): { channel: string; ts: string } | undefined {
    const { channel_id: channel, message_ts: ts } = this.#body.container;
    return typeof channel === "string" && typeof ts === "string" ? { channel, ts } : undefined;
  }

  async showModal(view: ModalView) {
    const { views } = this.#bot.web;
    const open = this.#body.view;
    if (open && this.is === "modal") await views.update({ view_id: open.id, view });
    else await views.open({ trigger_id: this.#body.trigger_id, view });
  }

  /** Shows a modal, more and more simply for as long as Slack refuses its content. */
  async showDrawn(draw: (detail: Detail) => ModalView) {
    for (const detail of [...DETAILS, undefined]) {
      try {
        await this.showModal(detail ? draw(detail) : renderNoticeModal("Slack will not show this content."));
        return undefined;
      } catch (error) {
        const failure = failureOf(error);
        if (!failure) throw error;
        this.#bot.log.warn({ error: failure.code }, "Slack did not show a modal");
        if (failure.kind !== "content") break;
      }
    }
    return new Refusal("unavailable", "Slack did not open the dialog. Please press the button again.");
  }

  async say(text: string, people?: string[]) {
    if (this.message) await this.whisper(renderPrivate(text, { people }));
    else await this.showModal(renderNoticeModal(text, [], people));
  }

  async whisper(message: Message) {
    const { channel } = this.message ?? {};
    if (!channel) return;
    try {
      await this.#bot.messages.whisper({ channel }, this.userId, message);
    } catch {
      // This address needs no membership of the channel, and has its own allowance.
      await respond(this.#bot.fetch, this.#body.response_url, message);
    }
  }
}
