import type { Block, ViewContent } from "../block-kit/blocks.ts";
import type { TextObject } from "../block-kit/composition.ts";
import { withIds } from "./generated-ids.ts";

/** A snapshot of a modal or a Home, in Slack's own shape. */
export interface View {
  id: string;
  type: "modal" | "home";
  /** The user whose view it is. Not part of what the app is sent. */
  visibleTo: string;
  hash: string;
  blocks: Block[];
  private_metadata: string;
  callback_id: string;
  external_id: string;
  root_view_id: string;
  previous_view_id: string | null;
  title?: TextObject;
  submit?: TextObject;
  close?: TextObject;
  clear_on_close?: boolean;
  notify_on_close?: boolean;
}

/** Each person's stack of modals, and their Home. */
export class Views {
  readonly #open = new Map<string, View>();
  readonly #stacks = new Map<string, string[]>();
  readonly #homes = new Map<string, string>();
  readonly #changed: () => void;
  #serial = 0;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  get(id: string): View | undefined {
    return this.#open.get(id);
  }

  byExternalId(externalId: string): View | undefined {
    return [...this.#open.values()].find((view) => view.external_id === externalId);
  }

  stack(user: string): View[] {
    return (this.#stacks.get(user) ?? []).flatMap((id) => this.get(id) ?? []);
  }

  home(user: string): View | undefined {
    return this.get(this.#homes.get(user) ?? "");
  }

  push(user: string, content: ViewContent): View {
    const below = this.#stacks.get(user) ?? [];
    const id = `V${++this.#serial}`;
    this.#stacks.set(user, [...below, id]);
    return this.update(
      { id, visibleTo: user, root_view_id: below[0] ?? id, previous_view_id: below.at(-1) ?? null },
      content,
    );
  }

  publish(user: string, content: ViewContent): View {
    const id = this.#homes.get(user) ?? `V${++this.#serial}`;
    this.#homes.set(user, id);
    return this.update({ id, visibleTo: user, root_view_id: id, previous_view_id: null }, content);
  }

  update(
    place: Pick<View, "id" | "visibleTo" | "root_view_id" | "previous_view_id">,
    content: ViewContent,
  ): View {
    const { id, visibleTo, root_view_id, previous_view_id } = place;
    const view = {
      private_metadata: "",
      callback_id: "",
      external_id: "",
      ...content,
      blocks: withIds(content.blocks),
      hash: `${Math.floor(Date.now() / 1000)}.${++this.#serial}`,
      id,
      visibleTo,
      root_view_id,
      previous_view_id,
    };
    this.#open.set(id, view);
    this.#changed();
    return view;
  }

  /** Closes one modal and those above it. Without an id, closes them all. */
  close(user: string, id?: string): void {
    const stack = this.#stacks.get(user) ?? [];
    const from = id ? stack.indexOf(id) : 0;
    if (from >= 0) for (const closed of stack.splice(from)) this.#open.delete(closed);
    this.#changed();
  }
}
