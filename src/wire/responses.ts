import { z } from "zod";
import { MAX } from "./bounds.ts";
import { type ObjectOf, oneOfTypes, orUnknown, type UnknownPart } from "./reading.ts";
import { isUnique, text, words } from "./text.ts";

const label = words(MAX.label);

const options = <Option extends z.ZodType>(option: Option) =>
  z.array(option).min(2, "needs at least 2 options").max(MAX.options, `takes at most ${MAX.options} options`);

const hasUniqueLabels = (entries: { label: string }[]) => isUnique(entries.map((entry) => entry.label));

const fieldTypes = (object: ObjectOf) => {
  const common = { label, required: z.boolean().optional() };
  return [
    object({ type: z.literal("text"), ...common, default: text(MAX.value).optional() }),
    object({ type: z.literal("number"), ...common, default: z.number().optional() }),
    object({ type: z.literal("boolean"), ...common, default: z.boolean().optional() }),
    object({
      type: z.literal("select"),
      ...common,
      default: label.optional(),
      options: options(label).refine(isUnique, "must all differ"),
    }).refine((select) => select.default === undefined || select.options.includes(select.default), {
      path: ["default"],
      message: "must be one of the options",
    }),
  ] as const;
};

const responseTypes = (object: ObjectOf) =>
  [
    object({
      type: z.literal("choice"),
      options: options(object({ label, detail: text(MAX.detail).optional() })).refine(
        hasUniqueLabels,
        "labels must all differ",
      ),
      multiple: z.boolean().optional(),
      recommended: label.optional(),
    }).refine(
      (choice) =>
        choice.recommended === undefined ||
        choice.options.some((option) => option.label === choice.recommended),
      { path: ["recommended"], message: "must be the label of one of the options" },
    ),
    object({ type: z.literal("approval") }),
    object({ type: z.literal("text"), placeholder: text(MAX.label).optional() }),
    object({ type: z.literal("task") }),
    object({
      type: z.literal("form"),
      fields: z
        .array(
          z.discriminatedUnion("type", fieldTypes(object), {
            error: oneOfTypes(["text", "number", "select", "boolean"]),
          }),
        )
        .min(1, "needs at least 1 field")
        .max(MAX.fields, `takes at most ${MAX.fields} fields`)
        .refine(hasUniqueLabels, "labels must all differ"),
    }),
    object({ type: z.literal("none") }),
  ] as const;

const requestTypes = responseTypes(z.strictObject);
const RESPONSE_TYPES: string[] = requestTypes.map((schema) => schema.shape.type.value);

export const response = z.discriminatedUnion("type", requestTypes, {
  error: `needs a type, which ${oneOfTypes(RESPONSE_TYPES)}`,
});
/** Built on demand, as `blockAsRead` is. */
export const responseAsRead = () =>
  orUnknown(z.discriminatedUnion("type", responseTypes(z.object)), RESPONSE_TYPES);

export type Response = z.infer<typeof response>;
export type ResponseOf<Type extends Response["type"]> = Extract<Response, { type: Type }>;
export type Field = ResponseOf<"form">["fields"][number];

export const isKnownResponse = (part: Response | UnknownPart): part is Response =>
  RESPONSE_TYPES.includes(part.type);
