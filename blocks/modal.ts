import type { KnownBlock, ModalView } from "@slack/types";
import { actions, button, FORMAT, type ModalKind, writeTarget } from "./controls.ts";
import { draw, type Drawing } from "./drawing.ts";
import { bold, context, mrkdwn, paragraph, plain, preformatted, richText, section } from "./elements.ts";
import { ROOM } from "./limits.ts";
import { declineControls, hintFor, takesYes } from "./offers.ts";
import { paginate, type Part } from "./paging.ts";
import { withPeople } from "./people.ts";
import { byline, isAbridged, questionOf, titleOf } from "./question.ts";
import { askingFor } from "./responses/index.ts";
import { fullRolls, standingOf, terms } from "./standing.ts";
import type { ItemView } from "./view.ts";

export const ANSWER_MODAL = "askwire-answer";

interface ModalOptions extends Drawing {
  /** From 0. */
  page?: number;
  /** The question changed under the person's open modal, in which they had typed this. */
  stale?: { typed: string[] };
}

const DIVIDER = { type: "divider" } as const;

function echo(typed: string[]): Part[] {
  const texts = typed.filter((text) => text.trim());
  if (texts.length === 0) return [];
  return [
    richText(paragraph(bold("What you had typed, to copy:")), ...texts.map((text) => preformatted(text))),
  ];
}

function staleNotice(view: ItemView, typed: string[]): Part[] {
  const cause = view.standing.status === "open" ? "The question changed" : "This was settled";
  const words = `⚠️ *${cause} while you had it open.* Your answer was not sent.`;
  return [section(mrkdwn(words)), ...echo(typed), DIVIDER];
}

function pagesOf(view: ItemView): Part[][] {
  const { body, fallback } = questionOf(view);
  const { lead, details, after } = standingOf(view);
  const isOpen = view.standing.status === "open";
  const ending = [...lead, ...details, ...after, ...fullRolls(view)];
  const rest = isOpen ? [...fallback, ...terms(view), ...ending] : [...terms(view), DIVIDER, ...ending];
  const pages = paginate([...body, ...rest], ROOM.page);
  return pages.length > 0 ? pages : [[]];
}

function pageControls(view: ItemView, page: number, count: number): Part[] {
  const turn = (label: string, to: number, style?: "primary") =>
    button(view, label, { do: "open", modal: "all", page: to }, style);
  const isLast = page === count - 1;
  const advice = takesYes(view) && !isLast ? "  ·  You can answer on the last page." : "";
  return [
    ...(count > 1 ? [context(mrkdwn(`Page ${page + 1} of ${count}${advice}`))] : []),
    ...actions(view, [
      ...(page > 0 ? [turn("Back", page - 1)] : []),
      ...(isLast ? [] : [turn("Next", page + 1, "primary")]),
      ...(isLast && takesYes(view) ? [] : declineControls(view)),
    ]),
  ];
}

/** The question with the inputs that answer it. Where it has pages, only the last has inputs. */
export function renderModal(view: ItemView, modal: ModalKind, options: ModalOptions = {}): ModalView {
  const { stale } = options;
  const asking = askingFor(view.content.response);
  const own = asking.modal?.kind === modal && takesYes(view) && !isAbridged(view) ? asking.modal : undefined;
  const kind = own?.kind ?? "all";
  const pages = pagesOf(view);
  const page = stale ? 0 : Math.max(0, Math.min(options.page ?? 0, pages.length - 1));
  const answers = takesYes(view) && page === pages.length - 1;

  const parts = [
    ...(stale ? staleNotice(view, stale.typed) : []),
    byline(view),
    titleOf(view),
    ...(pages[page] ?? []),
    ...(answers && view.content.response.type === "choice" ? hintFor(view) : []),
    ...pageControls(view, page, pages.length),
  ];
  const inputs: KnownBlock[] = answers ? asking.inputs(view, kind) : [];
  return {
    type: "modal",
    callback_id: ANSWER_MODAL,
    private_metadata: [FORMAT, kind, writeTarget(view)].join("\n"),
    title: plain(own?.title ?? "View all"),
    close: plain(answers ? "Cancel" : "Close"),
    ...(answers && { submit: plain(asking.submit) }),
    blocks: [...draw(parts, options), ...(inputs.length > 0 ? [DIVIDER, ...inputs] : [])],
  };
}

/** Takes a modal's place to say what became of it. The ids of `people` in the message show as names. */
export const renderNoticeModal = (
  message: string,
  typed: string[] = [],
  people: string[] = [],
): ModalView => ({
  type: "modal",
  title: plain("Askwire"),
  close: plain("Close"),
  blocks: draw([richText(paragraph(...withPeople(message, people))), ...echo(typed)]),
});
