import type { DeliveryAsRead } from "../../wire/delivery.ts";
import type { Answer, Item } from "../../wire/item.ts";
import { describeAnswer } from "../../wire/wording.ts";

/** The key of one of a prompt's cards. `promptId` is a UUID, or 24 hexadecimal digits. */
export const promptKey = (promptId: string, position: number) => `prompt.${promptId}.${position + 1}`;

/** The whole form, since a model may name an item of its own `prompt.review`. */
export const isPromptKey = (key: string) => /^prompt\.[0-9a-f-]{24,36}\.\d+$/.test(key);

/** The item that a delivery is about, if it is about one. */
export const itemOf = ({ data }: DeliveryAsRead) =>
  (data as { item?: Pick<Item, "id" | "key" | "revision"> }).item;

/** A prompt's outcome goes to the runtime as a decision. It is never also a message for the model. */
export const isForModel = (delivery: DeliveryAsRead) =>
  delivery.type === "item.commented" || !isPromptKey(itemOf(delivery)?.key ?? "");

/** Only a person's own yes counts. */
export const isApproval = (answer?: Answer) => answer?.reply === "approved" && answer.by.length > 0;

/** For the model: who said it, and their note. */
export const fromSlack = (answer: Answer) => `In Slack, ${describeAnswer(answer)}`;

/** The labels chosen, or the person's own words. */
export const answerText = ({ choices, note }: Answer) => choices?.join(", ") ?? note ?? "";
