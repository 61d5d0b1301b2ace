import type { Item, Person } from "../wire/item.ts";
import type { Field, Response } from "../wire/responses.ts";
import type { Standing } from "./api.ts";

/** Lets a response that was declared `as const` be passed as it is. */
type Frozen<Value> = { readonly [Key in keyof Value]: Frozen<Value[Key]> };
export type AnyResponse = Frozen<Response>;

type ValueOf<Asked> = Asked extends { type: "number" }
  ? number
  : Asked extends { type: "boolean" }
    ? boolean
    : Asked extends { options: readonly (infer Option)[] }
      ? Option
      : string;

type AlwaysThere = { required: true } | { type: "boolean" };

type FieldsOf<Asked extends Frozen<Field>> = {
  [Each in Extract<Asked, AlwaysThere> as Each["label"]]: ValueOf<Each>;
} & { [Each in Exclude<Asked, AlwaysThere> as Each["label"]]?: ValueOf<Each> };

type ValuesOf<Asked> = Asked extends { label: infer Label } ? { label: Label; value: ValueOf<Asked> } : never;

type InWords = { reply: "answered"; note: string };

type ReplyTo<Asked extends AnyResponse> = Asked extends {
  type: "choice";
  options: readonly { label: infer Label }[];
}
  ? { reply: "chose"; choices: [Label, ...Label[]] } | InWords
  : Asked extends { type: "form"; fields: readonly (infer Each extends Frozen<Field>)[] }
    ? { reply: "submitted"; values: ValuesOf<Each>[]; fields: FieldsOf<Each> }
    : Asked extends { type: "approval" }
      ? { reply: "approved" | "declined" }
      : Asked extends { type: "task" }
        ? { reply: "done" | "not-done" }
        : Asked extends { type: "text" }
          ? InWords
          : { reply: "acknowledged" };

/** A form's answer has its `values` a second time as `fields`, by label. */
export type AnswerTo<Asked extends AnyResponse> = ReplyTo<Asked> & { note?: string; by: Person[] };

/** How an ask ended. The answer of an `expired` one is the item's own default, if it had one. */
export type Outcome<Asked extends AnyResponse = AnyResponse> = { item: Item } & (
  | { status: "answered"; answer: AnswerTo<Asked> }
  | { status: "expired"; answer?: AnswerTo<Asked> }
  | { status: "closed" | "superseded"; answer?: undefined }
);

export function outcomeOf<Asked extends AnyResponse>({ status, answer, item }: Standing) {
  const fields =
    answer?.values && Object.fromEntries(answer.values.map(({ label, value }) => [label, value]));
  // The server takes only replies that fit the response.
  return { status, answer: fields ? { ...answer, fields } : answer, item } as Outcome<Asked>;
}
