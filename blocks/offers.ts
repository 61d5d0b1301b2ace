import type { ActionsBlockElement } from "@slack/types";
import { button, sendNowButton, undoButton, viewAllButton } from "./controls.ts";
import { context, plain } from "./elements.ts";
import { isUnderstood } from "./question.ts";
import { askingFor } from "./responses/index.ts";
import { isNotice } from "./standing.ts";
import { brief } from "./text.ts";
import type { ItemView } from "./view.ts";

/** A notice keeps taking names after its quorum is met. */
const takesAnswers = (view: ItemView) =>
  view.standing.status === "open" || (view.standing.status === "answered" && isNotice(view));

export const takesYes = (view: ItemView) => takesAnswers(view) && isUnderstood(view);

export function declineControls(view: ItemView): ActionsBlockElement[] {
  const { standing } = view;
  // One decline settles a quorum, even while the deciding approval is held.
  const isHeldQuorum =
    standing.status === "answered" &&
    standing.handoff.state === "held" &&
    standing.answer.reply === "approved" &&
    view.quorum > 1;
  const decline = askingFor(view.content.response).decline?.(view);
  return decline && (standing.status === "open" || isHeldQuorum) ? [decline] : [];
}

function afterAnswerControls(view: ItemView): ActionsBlockElement[] {
  const { standing } = view;
  if (standing.status === "open") return view.votes.length > 0 && !isNotice(view) ? [undoButton(view)] : [];
  if (standing.status !== "answered") return [];
  return [
    ...(standing.canUndo ? [undoButton(view)] : []),
    ...(standing.handoff.state === "held" ? [sendNowButton(view)] : []),
    ...(standing.handoff.state === "unconfirmed" ? [button(view, "Retry", { do: "retry" })] : []),
  ];
}

/** The controls under an item. A way to say yes is among them only where its question is shown whole. */
export function controlsFor(
  view: ItemView,
  shown: { isWhole: boolean; hasMore?: boolean },
): ActionsBlockElement[] {
  const after = afterAnswerControls(view);
  if (!shown.isWhole && view.standing.status === "open") {
    return [viewAllButton(view, "primary"), ...declineControls(view), ...after];
  }
  const answers =
    shown.isWhole && takesYes(view) ? askingFor(view.content.response).controls(view) : declineControls(view);
  const viewAll = !shown.isWhole || shown.hasMore ? [viewAllButton(view)] : [];
  return isNotice(view) || view.standing.status === "open"
    ? [...answers, ...after, ...viewAll]
    : [...after, ...answers, ...viewAll];
}

export function hintFor(view: ItemView) {
  const { hint } = askingFor(view.content.response);
  return hint && takesYes(view) ? [context(plain(brief(hint, 400)))] : [];
}

/** Goes right above the controls of a question that is shown whole. */
export function pickerFor(view: ItemView) {
  const picker = takesYes(view) ? askingFor(view.content.response).picker?.(view) : undefined;
  return picker ? [picker] : [];
}
