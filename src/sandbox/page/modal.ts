import type { Drawn } from "../screen.ts";
import type { View } from "../workspace/views.ts";
import { drawBlocks } from "./blocks.ts";
import { h, sync } from "./dom.ts";
import { act } from "./requests.ts";
import { drawText } from "./text.ts";

const dialog = document.body.appendChild(h("dialog.modal"));
dialog.oncancel = (event) => {
  event.preventDefault();
  void act("close", { all: true });
};

export function showModal(modal: Drawn<View> | undefined): void {
  sync(dialog, modal ? [[modal.surface, () => drawModal(modal)]] : []);
  dialog.ariaLabel = modal?.surface.title?.text ?? null;
  if (!modal) dialog.close();
  else if (!dialog.open) dialog.showModal();
  else if (!dialog.contains(document.activeElement))
    dialog.querySelector<HTMLElement>("[autofocus]")?.focus();
}

function drawModal({ surface: view, entered }: Drawn<View>): HTMLElement {
  const close = (all: boolean) => ({ type: "button" as const, onclick: () => void act("close", { all }) });
  const submit = view.submit && h("button.button.primary", {}, ...drawText(view.submit));
  const form = h(
    "form",
    { noValidate: true },
    h(
      "header",
      {},
      h("h2", {}, ...drawText(view.title)),
      h("button.dismiss", { ...close(true), ariaLabel: "Dismiss" }, "×"),
    ),
    h(
      "div.body",
      { tabIndex: -1, autofocus: !hasFocusOnLoad(view) },
      drawBlocks(view.blocks, { address: { on: "modal" }, entered }),
    ),
    h(
      "footer",
      {},
      h("button.button", close(false), view.close?.text ?? (submit ? "Cancel" : "Close")),
      submit,
    ),
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!submit) return;
    submit.disabled = true;
    const { blockErrors = {} } = await act("submit", { wait: 0 });
    submit.disabled = false;
    for (const error of form.querySelectorAll<HTMLElement>(".error")) {
      error.textContent = blockErrors[error.dataset.block ?? ""] ?? "";
    }
    form.querySelector(".error:not(:empty)")?.scrollIntoView({ block: "nearest" });
  };
  return form;
}

function hasFocusOnLoad({ blocks }: View): boolean {
  return blocks.some((block) => block.type === "input" && block.element.focus_on_load);
}
