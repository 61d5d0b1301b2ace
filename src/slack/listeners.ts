import type { App, BlockAction, ViewSubmitAction } from "@slack/bolt";
import { ANSWER_MODAL } from "../../blocks/modal.ts";
import { ANSWER_ALL_MODAL } from "../../blocks/review.ts";
import { START_MODAL } from "../../blocks/start-modal.ts";
import { onAction } from "./actions.ts";
import type { Bot } from "./bot.ts";
import { onCommand } from "./command.ts";
import type { Posted } from "./posted.ts";
import { onAnswerAll } from "./review.ts";
import { onStartSubmission } from "./starting.ts";
import { onSubmission } from "./submissions.ts";
import { onThreadMessage } from "./threads.ts";

export function listen(app: App, bot: Bot) {
  // Not `app.action`: Bolt runs the matchers of every listener on every payload, and clicks are the most of them.
  app.use((args) =>
    args.body.type === "block_actions" && args.ack
      ? onAction(bot, args.body as BlockAction, args.ack)
      : args.next(),
  );

  for (const [modal, onSubmit] of Object.entries({
    [ANSWER_MODAL]: onSubmission,
    [ANSWER_ALL_MODAL]: onAnswerAll,
    [START_MODAL]: onStartSubmission,
  })) {
    app.view<ViewSubmitAction>(modal, async ({ body, ack }) => {
      const response = await onSubmit(bot, body);
      await (response ? ack(response) : ack());
    });
  }

  app.command(/.*/, async ({ command, ack }) => {
    const message = await onCommand(bot, command);
    await ack(message && { response_type: "ephemeral", ...message });
  });

  app.event("message", async ({ event }) => {
    // A deleted message that has replies stays behind as a tombstone.
    const deleted =
      event.subtype === "message_deleted"
        ? event.deleted_ts
        : event.subtype === "message_changed" &&
          (event.message as Posted).subtype === "tombstone" &&
          event.message.ts;
    if (!deleted) return onThreadMessage(bot, event.channel, event);
    const card = await bot.store.cards.findByMessage(event.channel, deleted);
    if (!card) return;
    // The painter finds the message gone when it edits it, and posts it again if it is still needed.
    await bot.store.cards.markBehind(card.id);
    bot.wakePainter();
  });

  app.event("app_home_opened", async ({ event }) => {
    if (event.tab === "home") bot.inBackground(bot.home.refresh(event.user, true));
  });

  app.event("member_left_channel", async ({ event }) => bot.directory.forgetMembersOf(event.channel));

  app.event("member_joined_channel", async ({ event }) => {
    bot.directory.forgetMembersOf(event.channel);
    if (event.user !== (await bot.installation()).botUserId) return;
    await bot.store.cards.retryFailed();
    bot.wakePainter();
  });
}
