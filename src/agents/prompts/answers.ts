import type { DeliveryAsRead } from "../../wire/delivery.ts";
import type { Answer, Item } from "../../wire/item.ts";
import { describeAnswer } from "../../wire/wording.ts";

const KEY_PREFIX = "prompt.";

/** The key of one of a prompt's cards. `promptId` is lower-case and of at most 64 characters, such as a UUID. */
export const promptKey = (promptId: string, position: number) => `${KEY_PREFIX}${promptId}.${position + 1}`;

export const isPromptKey = (key: string) => key.startsWith(KEY_PREFIX);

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
