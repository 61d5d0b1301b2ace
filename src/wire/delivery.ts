import { z } from "zod";
import { answer, person } from "./item.ts";
import { orUnknown } from "./reading.ts";
import { brief } from "./session.ts";
import { timestamp } from "./text.ts";

const item = z.object({
  id: z.string(),
  key: z.string(),
  revision: z.int(),
  title: z.string(),
  metadata: z.record(z.string(), z.unknown()).optional(),
});

const envelope = {
  id: z.string().describe("Never changes across retries."),
  timestamp,
};

const common = {
  session: z.string(),
  text: z.string().describe("One ready message for the model."),
  superseded: z.literal(true).optional().describe("The item was revised before this was first sent."),
};

const deliveryOf = <Type extends string, Data extends z.ZodRawShape>(type: Type, data: Data) =>
  z.object({ ...envelope, type: z.literal(type), data: z.object({ ...common, ...data }) });

export const delivery = z.discriminatedUnion("type", [
  deliveryOf("item.answered", { item, answer }),
  deliveryOf("item.expired", { item, answer: answer.optional() }),
  deliveryOf("item.commented", { item, comment: z.object({ text: z.string(), by: person }) }),
  deliveryOf("item.failed", { item, error: z.string() }),
  deliveryOf("session.start", {
    brief,
    by: person,
    inbox: z.string(),
    repository: z.string().optional(),
    instructions: z.string().optional().describe("For the model, beside `text`. Only with the plan."),
  }),
  deliveryOf("session.message", { by: person }),
  deliveryOf("session.stop", { by: person.optional().describe("Absent if an admin took its inbox away.") }),
]);
export type Delivery = z.infer<typeof delivery>;

const DELIVERY_TYPES: string[] = delivery.options.map((schema) => schema.shape.type.value);

/** A delivery of a newer type still has its id, session and text, so it can be passed on and acknowledged. */
export const deliveryAsRead = z.intersection(
  orUnknown(delivery, DELIVERY_TYPES),
  z.object({ ...envelope, data: z.object(common) }),
);
export type DeliveryAsRead = z.infer<typeof deliveryAsRead>;

export const isKnownDelivery = (read: DeliveryAsRead): read is Delivery => DELIVERY_TYPES.includes(read.type);

export const deliveryList = z.object({ deliveries: z.array(deliveryAsRead) });
