import type { AnyBlock, ModalView } from "@slack/types";
import { readControl } from "./controls.ts";
import { digestButton } from "./digest.ts";
import { type Drawing, draw } from "./drawing.ts";
import { context, header, type Message, mrkdwn, paragraph, plain, richText, section } from "./elements.ts";
import { briefEntry, type Listed, wholeEntry } from "./listing.ts";
import { renderModal } from "./modal.ts";
import type { Part } from "./paging.ts";
import { withPeople } from "./people.ts";
import { agentName } from "./question.ts";
import { counted } from "./text.ts";
import type { ItemView } from "./view.ts";

export const REVIEW_MODAL = "askwire-review";
export const ANSWER_ALL_MODAL = "askwire-answer-all";
export const REVIEW_PAGE = 5;

const DIVIDER = { type: "divider" } as const;
const AGENTS_NAMED = 8;

/** One ask standing for all that match it. `bulkId` names the list of them, where there are several. */
export interface Group {
  first: Listed;
  count: number;
  agents: string[];
  bulkId?: string;
}

export interface Review {
  digestId: string;
  offset: number;
  groups: Group[];
  groupCount: number;
  settled: Listed[];
}

const number = (count: number) => count.toLocaleString("en-US");

function alike({ count, agents, bulkId }: Group): Part[] {
  if (!bulkId) return [];
  const names = agents.slice(0, AGENTS_NAMED).map(agentName);
  if (agents.length > names.length) names.push(counted(agents.length - names.length, "other"));
  const words = `Asked *${number(count)} times*, by ${names.join(", ")}. The controls above answer one of them.`;
  const answerAll = digestButton(`Answer all ${number(count)}…`, { do: "answer-all", of: bulkId, page: 0 });
  return [context(mrkdwn(words)), { type: "actions", elements: [answerAll] }];
}

/** `word` says what became of the person's last click. */
export function renderReview(
  review: Review,
  now: number,
  drawing: Drawing,
  word?: string,
  people: string[] = [],
): ModalView {
  const { digestId, offset, groups, groupCount, settled } = review;
  const turn = (label: string, page: number) => digestButton(label, { do: "review", of: digestId, page });
  const turns = [
    ...(offset > 0 ? [turn("Back", Math.max(0, offset - REVIEW_PAGE))] : []),
    ...(offset + groups.length < groupCount ? [turn("Next", offset + groups.length)] : []),
  ];
  const place = `${number(offset + 1)}–${number(offset + groups.length)} of ${counted(groupCount, "question")}`;
  const parts: Part[] = [
    ...(word ? [richText(paragraph(...withPeople(`⚠️ ${word}`, people)))] : []),
    groups.length > 0 ? context(mrkdwn(place)) : section(mrkdwn("Nothing here is waiting for you. 🎉")),
    ...groups.flatMap((group) => [
      DIVIDER,
      ...(wholeEntry(group.first, now) ?? briefEntry(group.first, now)),
      ...alike(group),
    ]),
    ...(turns.length > 0 ? [DIVIDER, { type: "actions" as const, elements: turns }] : []),
    ...(settled.length > 0
      ? [header("Settled lately"), ...settled.flatMap((listed) => briefEntry(listed, now))]
      : []),
  ];
  return {
    type: "modal",
    callback_id: REVIEW_MODAL,
    private_metadata: `${digestId} ${offset}`,
    title: plain("Review"),
    close: plain("Close"),
    blocks: draw(parts, drawing),
  };
}

export function readReview(privateMetadata: string) {
  const [digestId = "", offset] = privateMetadata.split(" ");
  return { digestId, offset: Number(offset) };
}

/** The item's own View all, with every control turned to the whole list: its pages, and nothing that answers one. */
export function renderAnswerAll(
  view: ItemView,
  bulk: { id: string; count: number },
  options: Drawing & { page: number },
): ModalView {
  const modal = renderModal(view, "all", options);
  const forAll = (block: AnyBlock): AnyBlock[] => {
    if (block.type !== "actions" || !("elements" in block)) return [block];
    const elements = block.elements.flatMap((element) => {
      if (element.type !== "button") return [];
      const control = readControl({ ...element, action_id: element.action_id ?? "" });
      if (control?.do !== "open") return [];
      return [
        digestButton(
          element.text.text,
          { do: "answer-all", of: bulk.id, page: control.page ?? 0 },
          element.style,
        ),
      ];
    });
    return elements.length > 0 ? [{ type: "actions", elements }] : [];
  };
  const warning = section(mrkdwn(`⚠️ *This answers all ${number(bulk.count)} asks that match this one.*`));
  return {
    ...modal,
    callback_id: ANSWER_ALL_MODAL,
    private_metadata: bulk.id,
    title: plain(`Answer all ${number(bulk.count)}`),
    ...(modal.submit && { submit: plain(`Answer all ${number(bulk.count)}`) }),
    blocks: [warning, ...modal.blocks.flatMap(forAll)],
  };
}

/** Says how an answer to many is getting on, and offers its one Undo. */
export function renderBulkProgress(text: string, undoableId?: string): Message {
  const undo = undoableId ? [digestButton("Undo", { do: "undo-all", of: undoableId, page: 0 })] : [];
  return {
    text,
    blocks: [
      section(plain(text)),
      ...(undo.length > 0 ? [{ type: "actions" as const, elements: undo }] : []),
    ],
  };
}
