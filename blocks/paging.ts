import type {
  ActionsBlock,
  ContextBlock,
  DividerBlock,
  HeaderBlock,
  RichTextBlock,
  SectionBlock,
} from "@slack/types";
import type { Room } from "./limits.ts";
import { startOf } from "./text.ts";

/** An image whose form is chosen last, so that pages break in the same places whether or not it loads. */
export interface Picture {
  type: "picture";
  alt: string;
  source: { url: string } | { fileId: string };
  /** Shown when the image is not. */
  standIn: RichTextBlock;
}

/** One block of a card or a page. Only rich text can be cut. */
export type Part =
  | RichTextBlock
  | Picture
  | ContextBlock
  | SectionBlock
  | HeaderBlock
  | DividerBlock
  | ActionsBlock;

/** What weighing and cutting need to know of any block or element. */
interface Node {
  type?: string;
  text?: string | Node;
  url?: string;
  elements?: Node[];
  options?: Node[];
  accessory?: Node;
  standIn?: Node;
  style?: unknown;
  offset?: number;
}

/** Slack's ceiling moves with a message's structure, so each node counts besides its text. */
const NODE_WEIGHT = 8;
const ID_WEIGHT = 12;

function weigh(node: Node): number {
  // Nearly every node is one of these two, and looking for fields that they lack is the larger cost.
  if (node.type === "text" && typeof node.text === "string") return NODE_WEIGHT + node.text.length;
  if (node.elements) return NODE_WEIGHT + weighAll(node.elements);
  if (node.standIn) return weigh(node.standIn);
  const { text, url = "" } = node;
  const own = typeof text === "object" ? weigh(text) : (text?.length ?? 0);
  const id = node.type === "user" || node.type === "usergroup" ? ID_WEIGHT : 0;
  const inner = node.accessory ? weigh(node.accessory) : weighAll(node.options ?? []);
  return NODE_WEIGHT + own + id + url.length + inner;
}

export function weighAll(nodes: readonly Node[]): number {
  let weight = 0;
  for (const node of nodes) weight += weigh(node);
  return weight;
}

export const fits = (parts: readonly Part[], room: Room) =>
  parts.length <= room.blocks && (room.weight === Infinity || weighAll(parts) <= room.weight);

/** A cut within a line or a word is worth it only for this much text. */
const SHORTEST_CUT = 200;

/** Cuts after a line if it can, else after a word. The two halves joined are exactly the text. */
function cutText(text: string, length: number): string {
  const most = startOf(text, length);
  const afterLine = most.lastIndexOf("\n") + 1;
  if (afterLine > 0 && afterLine >= most.length - SHORTEST_CUT) return most.slice(0, afterLine);
  if (most.length < SHORTEST_CUT) return "";
  const afterWord = most.lastIndexOf(" ") + 1;
  return afterWord > most.length / 2 ? most.slice(0, afterWord) : most;
}

/** Splits a node that is too heavy into what fits and the rest, if any of it fits. */
function cut<Kind extends Node>(node: Kind, weight: number): [Kind, Kind] | undefined {
  if (node.type === "text" && typeof node.text === "string") {
    const start = cutText(node.text, weight - NODE_WEIGHT);
    if (!start) return undefined;
    return [
      { ...node, text: start },
      { ...node, text: node.text.slice(start.length) },
    ];
  }
  if (!node.type?.startsWith("rich_text") || !node.elements) return undefined;
  const { taken, rest } = take(node.elements, { weight: weight - NODE_WEIGHT, blocks: Infinity });
  if (taken.length === 0) return undefined;
  const numbering = node.style === "ordered" && {
    offset: (node.offset ?? 0) + node.elements.length - rest.length,
  };
  return [
    { ...node, elements: taken },
    { ...node, ...numbering, elements: rest },
  ];
}

/** As much from the start as the room holds, and all that is left. */
export function take<Kind extends Node>(nodes: readonly Kind[], room: Room): { taken: Kind[]; rest: Kind[] } {
  let left = room.weight;
  for (const [index, node] of nodes.entries()) {
    const weight = weigh(node);
    if (weight > left || index >= room.blocks) {
      const halves = index < room.blocks ? cut(node, left) : undefined;
      const before = nodes.slice(0, index);
      return halves
        ? { taken: [...before, halves[0]], rest: [halves[1], ...nodes.slice(index + 1)] }
        : { taken: before, rest: nodes.slice(index) };
    }
    left -= weight;
  }
  return { taken: [...nodes], rest: [] };
}

export function paginate(parts: readonly Part[], room: Room): Part[][] {
  const pages: Part[][] = [];
  let rest = parts;
  while (rest.length > 0) {
    const page = take(rest, room);
    if (page.taken.length === 0) throw new Error("A part that cannot be cut is larger than a page.");
    pages.push(page.taken);
    rest = page.rest;
  }
  return pages;
}
