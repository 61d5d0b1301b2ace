import type { BlockAction } from "@slack/bolt";
import type { ModalView } from "@slack/types";
import type { Values } from "../../blocks/answers.ts";
import type { Detail } from "../../blocks/card.ts";
import { renderNoticeModal } from "../../blocks/modal.ts";
import { renderPrivate } from "../../blocks/private.ts";
import { readReview, REVIEW_MODAL } from "../../blocks/review.ts";
import type { ItemSituation } from "../store/records.ts";
import type { Via } from "../wire/item.ts";
import { Refusal } from "../wire/refusals.ts";
import type { Bot } from "./bot.ts";
import { DETAILS } from "./draw.ts";
import { failureOf } from "./failures.ts";
import { type Message, respond } from "./messages.ts";
import { refreshReview, reviewFor } from "./review-pages.ts";

/** Where a click came from, and so how to speak to that person alone. */
export class Origin {
  readonly is: "card" | "private" | "home" | "modal" | "review";
  readonly userId: string;
  readonly #bot: Bot;
  readonly #body: BlockAction;

  constructor(bot: Bot, body: BlockAction) {
    this.#bot = bot;
    this.#body = body;
    this.userId = body.user.id;
    if (body.view)
      this.is =
        body.view.type === "home" ? "home" : body.view.callback_id === REVIEW_MODAL ? "review" : "modal";
    else this.is = body.container.is_ephemeral ? "private" : "card";
  }

  get via(): Via {
    return this.is === "home" ? "home" : "button";
  }

  /** By Slack's clock, which no delay on the way here can change. */
  get clickedAt() {
    return Number(this.#body.actions[0]?.action_ts) * 1000;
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
    const { trigger_id } = this.#body;
    // A Review stays underneath whatever is opened from it.
    if (this.is === "review" && view.callback_id !== REVIEW_MODAL) await views.push({ trigger_id, view });
    else if (open && this.is !== "home") await views.update({ view_id: open.id, view });
    else await views.open({ trigger_id, view });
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

  /** Draws the Review that was clicked in afresh, with a word about the click if it was refused. */
  async redrawReview(word?: string, people?: string[]) {
    const draw = await reviewFor(this.#bot, this.userId, readReview(this.#body.view?.private_metadata ?? ""));
    await this.showDrawn((detail) => draw({ detail }, word, people));
  }

  /** Brings up to date the Review, if any, that lies under the modal that was clicked in. */
  async refreshReviewBelow(situation: ItemSituation) {
    await refreshReview(this.#bot, this.userId, situation, this.#body.view);
  }

  async say(text: string, people?: string[]) {
    if (this.is === "review") await this.redrawReview(text, people);
    else if (this.message) await this.whisper(renderPrivate(text, { people }));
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
