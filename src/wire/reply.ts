import { z } from "zod";
import { MAX } from "./bounds.ts";
import type { ObjectOf } from "./reading.ts";
import type { Field, Response, ResponseOf } from "./responses.ts";
import { isUnique, text } from "./text.ts";

const REPLIES = {
  choice: ["chose", "answered"],
  approval: ["approved", "declined"],
  text: ["answered"],
  task: ["done", "not-done"],
  form: ["submitted"],
  none: ["acknowledged"],
} as const satisfies Record<Response["type"], readonly string[]>;

export const replyShape = (object: ObjectOf) => ({
  reply: z.enum([...new Set(Object.values(REPLIES).flat())]),
  choices: z.array(text(MAX.label)).max(MAX.options).optional(),
  values: z
    .array(object({ label: text(MAX.label), value: z.union([text(MAX.value), z.number(), z.boolean()]) }))
    .max(MAX.fields)
    .optional(),
  note: text(MAX.note).optional(),
});

export const reply = z.strictObject(replyShape(z.strictObject));
export type Reply = z.infer<typeof reply>;
export type FieldValue = NonNullable<Reply["values"]>[number];

export const isRefusing = ({ reply: word }: Reply) => word === "declined" || word === "not-done";

/** What is wrong with a reply, and in which of its fields. `label` names a form's field. */
export interface ReplyFault {
  field: keyof Reply;
  label?: string;
  message: string;
}

/** Checks a reply against what was asked, and puts it in its one canonical form. */
export function fitReply(asked: Response, given: Reply): { reply: Reply } | { faults: ReplyFault[] } {
  const faults: ReplyFault[] = [];
  const fitted: Reply = { reply: given.reply };
  const taken: readonly string[] = REPLIES[asked.type];

  if (!taken.includes(given.reply)) {
    return { faults: [{ field: "reply", message: `must be ${taken.join(" or ")} for this ${asked.type}` }] };
  }
  if (asked.type === "choice" && given.reply === "chose") {
    fitted.choices = fitChoices(asked, given.choices ?? [], faults);
  } else if (given.choices) {
    faults.push({ field: "choices", message: 'goes only with the reply "chose"' });
  }
  if (asked.type === "form") {
    fitted.values = fitValues(asked.fields, given.values ?? [], faults);
  } else if (given.values) {
    faults.push({ field: "values", message: 'goes only with the reply "submitted"' });
  }
  if (given.note?.trim()) fitted.note = given.note;
  else if (given.reply === "answered") faults.push({ field: "note", message: "must not be blank" });

  return faults.length > 0 ? { faults } : { reply: fitted };
}

function fitChoices(choice: ResponseOf<"choice">, chosen: string[], faults: ReplyFault[]) {
  const labels = choice.options.map((option) => option.label);
  const stray = chosen.find((label) => !labels.includes(label));
  const fault = (message: string) => faults.push({ field: "choices", message });
  if (stray !== undefined) fault(`has ${JSON.stringify(stray)}, which is not the label of an option`);
  else if (chosen.length === 0) fault("needs an option");
  else if (!isUnique(chosen)) fault("must not repeat an option");
  else if (chosen.length > 1 && !choice.multiple) fault("takes only one option");
  return labels.filter((label) => chosen.includes(label));
}

function fitValues(fields: Field[], given: FieldValue[], faults: ReplyFault[]): FieldValue[] {
  const fault = (label: string, message: string) => faults.push({ field: "values", label, message });
  const byLabel = new Map<string, FieldValue["value"]>();
  for (const { label, value } of given) {
    if (byLabel.has(label)) fault(label, "is given twice");
    else if (!fields.some((field) => field.label === label)) fault(label, "is not a field of this form");
    byLabel.set(label, value);
  }
  return fields.flatMap((field) => {
    const { label } = field;
    const value = byLabel.get(label) ?? (field.type === "boolean" ? false : "");
    if (typeof value === "string" && value.trim() === "" && field.type !== "boolean") {
      if (field.required) fault(label, "is required");
      return [];
    }
    const wanted = wantedInstead(field, value);
    if (wanted) fault(label, `must be ${wanted}`);
    return [{ label, value }];
  });
}

function wantedInstead(field: Field, value: FieldValue["value"]) {
  switch (field.type) {
    case "text":
      return typeof value === "string" ? undefined : "text";
    case "number":
      return Number.isFinite(value) ? undefined : "a number";
    case "boolean":
      return typeof value === "boolean" ? undefined : "true or false";
    case "select":
      return field.options.some((option) => option === value) ? undefined : "one of its options";
  }
}

export const describeFault = ({ label, message }: ReplyFault) =>
  label === undefined ? message : `${JSON.stringify(label)} ${message}`;
